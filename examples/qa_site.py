"""A Q&A site explains why its BM25 service routed a question to some users and not others.

The site's threads are generated. Run: python examples/qa_site.py
"""

import json
import math
import random
import socket
import tempfile
import threading
from pathlib import Path

import uvicorn

import exes


def bm25(network, query):
    """A user is a document whose words are the tags of the threads that they answered."""
    lengths = dict(zip(network.people, network.skill_matrix.sum(axis=1).tolist(), strict=True))
    usual = sum(lengths.values()) / len(lengths)
    scores = {}
    for tag in sorted({*query, *(query.text or "").lower().split()}):
        answers = network.holders_of(tag)
        rarity = math.log(1 + (len(lengths) - len(answers) + 0.5) / (len(answers) + 0.5))
        for user, count in answers.items():
            saturation = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * lengths[user] / usual))
            scores[user] = scores.get(user, 0) + rarity * saturation
    return scores


def generated_threads():
    rng = random.Random(5)
    topics = ["sql indexing joins", "python pandas asyncio", "docker networking linux"]
    for number in range(300):
        topic = rng.randrange(len(topics))
        users = {f"u{topic + 3 * int(rng.triangular(0, 12, 0))}" for _ in range(2)}
        yield {
            "id": str(number),
            "title": "A generated question",
            "tags": rng.sample(topics[topic].split(), 2),
            "members": [{"id": user, "name": f"Generated user {user}"} for user in sorted(users)],
        }


def explain_routing(workspace):
    question = {
        "query": ["sql", "sqlite-wal"],
        "text": "Why is indexing slow here",
        "exclude": ["u0"],  # The asker.
        "system": "bm25",
    }
    ranking = workspace.search("site", k=4, **question)
    print("Routed to:", *(found.person for found in ranking.results[:3]))
    print("Tags that the site has not seen:", *ranking.unknown_skills)

    missed = ranking.results[3]
    answer = workspace.explain(
        "site",
        person=missed.person,
        kind="counterfactual",
        over="skills",
        k=3,
        versions=ranking.versions,
        observed_rank=missed.rank,
        **question,
    )
    print(f"What would have routed it to {missed.person}:")
    print(answer.to_pandas().to_string(index=False))


def main(home):
    threads = Path(home, "threads.jsonl")
    threads.write_text("\n".join(map(json.dumps, generated_threads())))
    workspace = exes.Workspace(home)
    workspace.import_network("site", threads)

    # On a real site this runs apart, and gets its network from exes.Client(url, key).
    server = uvicorn.Server(uvicorn.Config(exes.endpoint(bm25, workspace), log_level="warning"))
    listener = socket.create_server(("127.0.0.1", 0))
    serving = threading.Thread(target=server.run, args=([listener],))
    serving.start()
    try:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
        ignores = ["add_collaboration", "remove_collaboration"]
        workspace.connect("site", "bm25", url=url, ignores=ignores)
        explain_routing(workspace)
    finally:
        server.should_exit = True
        serving.join()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
