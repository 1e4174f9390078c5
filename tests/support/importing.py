"""Read small files, and see networks as plain dictionaries."""

import json
import random

from exes_client.schemas.imports import ImportOptions
from exes_ingest.building import Work
from exes_ingest.readers import read_sources

PLAIN = {
    "people.csv": "id,name\n007,Zoë Añón\n7,Bo Lind\np3,Cy Oduya\np4,Di Park\n",
    "skills.csv": "person,skill,level\n007,SQL,3\n007,C++,1.5\n7,SQL,1\n7,C#,2\np3,C,4\np3,SQL,2\n",
    "collaborations.csv": "source,target\n007,7\n7,p3\n",
}


def write(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def read(*sources, **options):
    return read_sources(sources, ImportOptions(**options))


def json_lines(*works):
    return "".join(json.dumps(work) + "\n" for work in works)


def version(network):
    return network.to_bundle().content_hash()


def profiles(network):
    return {
        person: {network.skill_names[s]: network.weight(p, s) for s in network.skills_of(p)}
        for p, person in enumerate(network.person_ids)
    }


def pairs(network):
    ids = network.person_ids
    return {(ids[p], ids[o]) for p in range(len(ids)) for o in network.collaborators(p) if p < o}


def dropped(report):
    return {(each.what, each.reason): each.count for each in report.dropped}


def random_works(seed, count=60):
    """Half have tags, and half only text, made of invented words."""
    rng = random.Random(seed)
    people, tags = [f"p{n}" for n in range(25)], [f"tag{n}" for n in range(12)]
    words = [f"topic{n}" for n in range(80)]
    return [
        Work(
            id=f"w{number}",
            members=rng.sample(people, rng.randint(1, 4)),
            title=" ".join(rng.choices(words, k=3)),
            text=" ".join(rng.choices(words, k=10)),
            tags=rng.sample(tags, 3) if number % 2 else [],
        )
        for number in range(count)
    ]
