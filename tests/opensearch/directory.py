"""A small staff directory, as the documents of an index in each of the usual shapes."""

from dataclasses import dataclass, field

import numpy as np

import exes
from exes_client.schemas.imports import ImportOptions
from exes_connectors.views import NetworkView
from exes_ingest.building import Work
from exes_ingest.building.assembly import assemble
from exes_ingest.building.draft import NetworkDraft
from exes_platform.publishing import publish

SKILLS = [
    *("Kafka", "SQL", "Spark", "Go", "C++", "Python", "Rust", "Kubernetes", "k8s", "Scala"),
    *("machine learning", "deep learning", "machine vision", "Spark SQL", "R AND D", "Node JS"),
]
_WORDS = ["billing", "search", "fraud", "pipeline", "ledger", "portal", "kafka", "learning"]


def staff(seed=0, people=48):
    """Several have one skill, so that an edit can leave them none."""
    rng, draft = np.random.default_rng(seed), NetworkDraft(ImportOptions(attributes=["site"]))
    ids = [f"p{number:02}" for number in range(people)]
    draft.list_people(ids, [f"Person {number}" for number in range(people)])
    for number in range(people + 12):
        members = [ids[number % people], *rng.choice(ids[: people // 2], rng.integers(3))]
        tags = rng.choice(SKILLS, rng.integers(1, 4)).tolist()
        title = f"{' '.join(rng.choice(_WORDS, rng.integers(1, 4)))} no{number:03}"
        draft.works.add(Work(f"w{number:03}", list(map(str, members)), title, tags=tags))
    draft.attributes["site"] = {draft.people[p]: str(rng.choice(["Pune", "Oslo"])) for p in ids}
    return assemble(draft)


def repeated(skills):
    return [skill for skill, level in skills.items() for _ in range(int(level))]


def words(fields, **more):
    return {"multi_match": {"query": "{{query}}", "fields": fields, **more}}


def boosted(query, **more):
    """With a filter, and a factor from a field that ExES knows nothing of."""
    filtered = {"bool": {"must": query, "filter": {"term": {"active": True}}}}
    factor = {"field_value_factor": {"field": "grade", "modifier": "sqrt"}}
    return {"function_score": {"query": filtered, "functions": [factor], **more}}


def each_keyword(clause):
    return (
        '{"query": {"bool": {"should": [{{#keywords}}' + clause + "{{^last}},{{/last}}"
        "{{/keywords}}] } } }"
    )


@dataclass
class Shape:
    """`template` and `query` say the same: the first to ExES, and the second to brute force."""

    write: object
    mapping: dict
    template: object
    query: object
    options: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)

    @classmethod
    def plain(cls, write, mapping, query, **rest):
        def filled(value, typed):
            if isinstance(value, dict):
                return {key: filled(each, typed) for key, each in value.items()}
            if isinstance(value, list):
                return [filled(each, typed) for each in value]
            return typed if value == "{{query}}" else value

        template = {"query": query, "size": 10}
        return cls(write, mapping, template, lambda skills: filled(query, " ".join(skills)), **rest)

    @property
    def definition(self):
        synonyms = {"type": "synonym", "synonyms": ["k8s, kubernetes"]}
        analyser = {"tokenizer": "standard", "filter": ["lowercase", "same"]}
        analysis = {"filter": {"same": synonyms}, "analyzer": {"synonyms": analyser}}
        properties = {
            "skills": self.mapping,
            "staff_id": {"type": "keyword"},
            "projects": {"type": "text", "analyzer": "english", "copy_to": "everything"},
            "everything": {"type": "text"},
            "colleagues": {"type": "keyword"},
            "place": {"properties": {"site": {"type": "text"}}},
            "grade": {"type": "integer"},
            "active": {"type": "boolean"},
        }
        settings = {"number_of_replicas": 0, "analysis": analysis, **self.settings}
        return {"settings": settings, "mappings": {"properties": properties}}

    def documents(self, network):
        view = NetworkView(network)
        return {
            person: {
                "staff_id": person,
                "name": view.name_of(person),
                "skills": self.write(view.skills_of(person)),
                "projects": [work.title for work in view.works_of(person)],
                "colleagues": view.collaborators_of(person),
                "place": {"site": view.attributes_of(person).get("site"), "floor": 1},
                "grade": 1 + number % 3,
                "active": number % 11 != 7,
            }
            for number, person in enumerate(view.people)
        }


_TEXT = {"type": "text"}
_FRIENDS = {"script_score": {"script": "1 + doc['colleagues'].size() / 10.0"}}
_EVERY_FIELD = {
    "text_field": "projects",
    "collaborators_field": "colleagues",
    "attribute_fields": {"site": "place.site"},
}
SHAPES = {
    "repeated": Shape.plain(
        repeated, _TEXT, boosted(words(["skills^2", "projects"], tie_breaker=0.3))
    ),
    "every field": Shape.plain(
        repeated,
        _TEXT | {"copy_to": "everything"},
        {
            "function_score": {
                "query": {
                    "bool": {
                        "must": words(["everything", "projects"], type="most_fields"),
                        "should": {"match": {"place.site": "Pune"}},
                    }
                },
                "functions": [_FRIENDS],
                "boost_mode": "sum",
            }
        },
        options=_EVERY_FIELD,
    ),
    "shards": Shape.plain(
        list,
        _TEXT | {"analyzer": "standard", "search_analyzer": "synonyms"},
        {
            "boosting": {
                "positive": words(["skills"], minimum_should_match="50%"),
                "negative": {"term": {"grade": 2}},
                "negative_boost": 0.7,
            }
        },
        options={"id_field": "staff_id"},
        settings={"number_of_shards": 3, "max_result_window": 20},
    ),
    "string": Shape(
        "; ".join,
        _TEXT,
        each_keyword('{"match_phrase": {"skills": "{{name}}"} }'),
        lambda skills: {"bool": {"should": [{"match_phrase": {"skills": s}} for s in skills]}},
    ),
    "keywords": Shape(
        list,
        {"type": "keyword", "use_similarity": True},
        each_keyword('{"term": {"skills": {"value": "{{name}}", "boost": {{weight}} } } }'),
        lambda skills: {"bool": {"should": [{"term": {"skills": s}} for s in skills]}},
    ),
    "map": Shape(
        dict,
        {"type": "rank_features"},
        each_keyword(
            '{"rank_feature": {"field": "skills.{{name}}", "saturation": {"pivot": 2} } }'
        ),
        lambda skills: {
            "bool": {
                "should": [
                    {"rank_feature": {"field": f"skills.{s}", "saturation": {"pivot": 2}}}
                    for s in skills
                ]
            }
        },
    ),
    "objects": Shape(
        lambda skills: [{"name": s, "level": int(n), "checked": True} for s, n in skills.items()],
        {"type": "nested", "properties": {"name": {"type": "keyword"}, "level": {"type": "long"}}},
        '{"query": {"nested": {"path": "skills", "score_mode": "sum", "query": {"function_score": {'
        '"query": {"terms": {"skills.name": {{#toJson}}skills{{/toJson}} } },'
        '"field_value_factor": {"field": "skills.level"} } } } } }',
        lambda skills: {
            "nested": {
                "path": "skills",
                "score_mode": "sum",
                "query": {
                    "function_score": {
                        "query": {"terms": {"skills.name": skills}},
                        "field_value_factor": {"field": "skills.level"},
                    }
                },
            }
        },
        options={"skills_field": "skills.name", "level_field": "skills.level"},
    ),
}
USUAL = SHAPES["repeated"]


def workspace_with(home):
    workspace = exes.Workspace(home)
    publish(workspace.tenant.store, "net", staff())
    return workspace


def connection(node, shape=USUAL, index="people", **more):
    where = {"opensearch": node.url, "index": index, "skills_field": "skills"}
    return where | {"template": shape.template} | shape.options | more


def connect(workspace, node, shape=USUAL, index="people", **more):
    """Index the network, and connect that as `os`."""
    node.build(index, shape.definition, shape.documents(workspace.tenant.network("net")))
    workspace.connect("net", "os", **connection(node, shape, index, **more))
