"""A Q&A site routes a new question by its text, and says which past answers decided that.

    python examples/qa_site.py              # on generated threads
    python examples/qa_site.py DUMP [URL]   # on a Stack Exchange dump; URL is the site's

The site's newest answered question is taken out, and then routed as if it had just been asked.
"""

import json
import random
import sys
import tempfile
from pathlib import Path

import exes

TOPICS = {
    "sql": "slow join, covering index, query plan, deadlock, window function",
    "python": "asyncio task, pandas merge, import cycle, type hint, memory leak",
    "docker": "bridge network, volume mount, image layer, health check, exit code",
}


def generated_threads():
    rng = random.Random(5)
    for number in range(300):
        place, tag = rng.choice(list(enumerate(TOPICS)))
        first, second, third = rng.sample(TOPICS[tag].split(", "), 3)
        users = sorted({f"u{place + 3 * int(rng.triangular(0, 12, 0))}" for _ in range(2)})
        answer = f"Look at the {rng.choice([first, third])} first."
        yield {
            "id": f"{number:03}",
            "title": f"A {first} after a {second} (generated)",
            "text": f"Is it the {third}?",
            "tags": [tag],
            "date": f"{2020 + number // 60}-{1 + number % 60 // 5:02}-01",
            "members": [{"id": u, "name": f"Generated user {u}", "text": answer} for u in users],
        }


def route(workspace, text):
    ranking = workspace.search("site", text=text, k=3)
    print("Routed to:", ", ".join(found.name for found in ranking.results))
    for found in ranking.results:
        asked = {"text": text, "k": 3, "person": found.person, "versions": ranking.versions}
        answer = workspace.explain("site", kind="saliency", over="works", **asked)
        works = {each.work: each for each in answer.works}
        print(f"\nThe answers that decided it for {found.name}:")
        for each in answer.attributions[:3]:
            if each.value > 0:
                print(" -", works[each.feature.work].title, works[each.feature.work].link or "")
        print(workspace.explain("site", kind="counterfactual", over="works", **asked).summary.text)


def main(home, dump=None, url=None):
    if dump is None:
        dump, url = Path(home, "threads.jsonl"), "https://qa.example"
        dump.write_text("\n".join(map(json.dumps, generated_threads())))
    workspace = exes.Workspace(home)
    workspace.import_network("site", dump, link_format=url and url + "/q/{id}")
    newest = max(workspace.export("site").works, key=lambda work: work.date)
    workspace.update("site", remove_works=[newest.id])
    print("The question:", newest.title)
    route(workspace, f"{newest.title}\n{newest.text}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder, *sys.argv[1:])
