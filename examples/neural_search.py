"""Explain a search that retrieves with MiniLM and re-ranks with a cross-encoder.

    pip install --requirement examples/requirements.txt
    python examples/neural_search.py demo "Our Kafka pipeline is slow"

Both models are downloaded from Hugging Face.
"""

import sys

import numpy as np
from sentence_transformers import CrossEncoder, SentenceTransformer

import exes

# The system that you already have.
embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
cross_encoder = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2")
embeddings = {}


def biography(skills):
    strongest = sorted(skills, key=lambda skill: (-skills[skill], skill))[:20]
    return f"Experienced in {', '.join(strongest)}."


def embedded(texts):
    if new := list(dict.fromkeys(text for text in texts if text not in embeddings)):
        embeddings.update(zip(new, embedder.encode(new, normalize_embeddings=True), strict=True))
    return np.array([embeddings[text] for text in texts], float)


# The connection.
def retrieve(profiles, query):
    wanted = embedded([query.text or ", ".join(query)])[0]
    return embedded([biography(profile.skills) for profile in profiles]) @ wanted


def rerank(profiles, query):
    question = query.text or ", ".join(query)
    return cross_encoder.predict([(question, biography(profile.skills)) for profile in profiles])


def connect(workspace, network):
    workspace.connect(network, "minilm", scorer=retrieve)
    workspace.connect(network, "neural", scorer=rerank, rerank="minilm", depth=30)


if __name__ == "__main__":
    network, text = sys.argv[1:]
    workspace = exes.Workspace()
    connect(workspace, network)
    asked = {"text": text, "system": "neural"}
    tenth = workspace.search(network, **asked).results[-1]
    far = workspace.search(network, text=text, system="minilm", k=35).results[-1]
    for each in (tenth, far):
        answer = workspace.explain(network, [], each.person, "counterfactual", "skills", **asked)
        print(answer.summary.text)
