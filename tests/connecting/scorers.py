"""Scorers as a customer writes them."""

import json
import zlib
from types import SimpleNamespace

from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

import exes


def levels(profiles, query):
    return [sum(profile.skills.get(skill, 0) for skill in query) for profile in profiles]


def digest(skills, attributes, works, collaborators, query):
    """Changes with every part of a profile, and with the order of each."""
    works = [(w.id, w.title, w.text, str(w.date), list(w.members.items())) for w in works]
    record = json.dumps([skills, attributes, works, collaborators, sorted(query), query.text])
    return sum(skills.get(skill, 0) for skill in query) + zlib.crc32(record.encode()) / 2**32


def whole_profiles(profiles, query):
    return [digest(p.skills, p.attributes, p.works, p.collaborators, query) for p in profiles]


def whole_network(network, query):
    """The same logic as a function of the edited network."""
    parts = network.skills_of, network.attributes_of, network.works_of, network.collaborators_of
    return [digest(*(part(person) for part in parts), query) for person in network.people]


def scoring_app(score, received=None):
    async def answer(request):
        body = await request.json()
        if received is not None:
            received.append(body)
        profiles = [
            SimpleNamespace(**each | {"works": [SimpleNamespace(**w) for w in each["works"]]})
            for each in body["profiles"]
        ]
        return JSONResponse(
            {"scores": score(profiles, exes.Query(body["query"], text=body["text"]))}
        )

    return Starlette(routes=[Route("/{rest:path}", answer, methods=["POST"])])
