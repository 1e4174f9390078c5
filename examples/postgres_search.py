"""Explain a hybrid search in PostgreSQL: full text, and embeddings in pgvector.

    pip install --requirement examples/requirements.txt
    python examples/postgres_search.py demo "Our Kafka pipeline is slow" "dbname=staff"

The scorer runs the search's own expression on rows that it sends along, so no table is changed.
"""

import sys

import psycopg
from sentence_transformers import SentenceTransformer

import exes

# The system that you already have.
embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
embeddings = {}
SCORE = """ts_rank(to_tsvector('english', skills), websearch_to_tsquery('english', %(words)s))
    + 1 - (embedding <=> %(meaning)s::vector)"""
SEARCH = f"SELECT id FROM people ORDER BY {SCORE} DESC, id LIMIT %(k)s"


def skills_text(skills):
    return ", ".join(sorted(skills, key=lambda skill: (-skills[skill], skill))[:20])


def vectors(texts):
    if new := list(dict.fromkeys(text for text in texts if text not in embeddings)):
        embeddings.update(zip(new, map(str, embedder.encode(new).tolist()), strict=True))
    return [embeddings[text] for text in texts]


def parameters(question):
    return {"words": " or ".join(question.split()), "meaning": vectors([question])[0]}


# The connection.
def connect(workspace, network, database):
    def score(profiles, query):
        texts = [skills_text(profile.skills) for profile in profiles]
        rows = database.execute(
            f"""SELECT {SCORE} FROM unnest(%(texts)s::text[], %(vectors)s::vector[])
            WITH ORDINALITY AS people (skills, embedding, place) ORDER BY place""",
            parameters(query.text or " ".join(query)) | {"texts": texts, "vectors": vectors(texts)},
        )
        return [value for (value,) in rows]

    workspace.connect(network, "hybrid", scorer=score)


if __name__ == "__main__":
    network, text, address = sys.argv[1:]
    workspace = exes.Workspace()
    with psycopg.connect(address, autocommit=True) as database:
        connect(workspace, network, database)
        asked = {"text": text, "system": "hybrid"}
        for each in workspace.search(network, k=11, **asked).results[-2:]:
            answer = workspace.explain(
                network, [], each.person, "counterfactual", "skills", **asked
            )
            print(answer.summary.text)
