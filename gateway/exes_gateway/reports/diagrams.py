"""Diagrams of people: the collaborations behind a decision, and a team."""

from collections.abc import Mapping
from itertools import pairwise
from math import log10

from exes_client.schemas.edits import CollaborationFeature
from exes_client.schemas.explanations import Explanation
from exes_client.schemas.keys import UNNAMED
from exes_client.schemas.teams import TeamResult
from exes_core.wording.phrases import Names
from exes_explainer.kinds.saliency.wording import effect_writer, notable
from exes_gateway.reports.canvas import HELPS, HELPS_PALE, INK, LINE, MUTED, PALE, colour_of
from exes_gateway.reports.graph import Link, Node, draw_graph

_MOST_IN_A_TEAM = 30
_SMALLEST = 7

Pair = tuple[str, str]


def collaborations(result: Explanation) -> dict[Pair, float]:
    """Values of the notable collaborations, and of those that link their ends to the person."""
    valued = {
        (feature.person, feature.other): each.value
        for each in result.attributions or []
        if isinstance(feature := each.feature, CollaborationFeature) and feature.other != UNNAMED
    }
    first = [each.feature for each in notable(result)]
    ends = {
        end for f in first if isinstance(f, CollaborationFeature) for end in (f.person, f.other)
    }
    pairs = {tuple(dict(feature).values()) for feature in first}
    return {
        pair: value
        for pair, value in valued.items()
        if pair in pairs or (result.person in pair and set(pair) - {result.person} <= ends)
    }


def people_drawn(result: Explanation) -> list[str]:
    ends = [person for pair in collaborations(result) for person in pair]
    return list(dict.fromkeys([*filter(None, [result.person]), *ends])) if ends else []


def draw_collaborations(result: Explanation, ranks: Mapping[str, int], width: int) -> str:
    names, valued = Names.of(result), collaborations(result)
    known = dict(ranks)
    if not result.forms_teams:
        known |= {person: rank for rank, person in enumerate(result.picked, 1)}
    if result.person and result.decision and result.decision.rank:
        known[result.person] = result.decision.rank
    below = f"outside top {max(ranks.values()):,}" if ranks else ""
    nodes = [
        Node(
            person,
            names[person],
            f"rank {known[person]:,}" if person in known else below,
            max(_SMALLEST, 20 - 3.8 * log10(known[person])) if person in known else _SMALLEST,
            *((INK, INK) if person == result.person else (PALE, MUTED)),
        )
        for person in people_drawn(result)
    ]
    largest = max(map(abs, valued.values()))
    links = [
        Link(
            *pair,
            colour_of(value) if value else LINE,
            1.2 + 5 * abs(value) / largest,
            dashed=value < 0,
            tip=f"{names[pair[0]]} with {names[pair[1]]}: {effect_writer(result)(value)}",
        )
        for pair, value in valued.items()
    ]
    described = "; ".join(link.tip or "" for link in links)
    return draw_graph(nodes, links, f"Collaborations and their effects. {described}", width)


def draw_team(result: TeamResult, width: int) -> str:
    nodes = {
        member.person: Node(
            member.person,
            member.name,
            ", ".join(["leader"] * member.leader + member.covers),
            18 if member.leader else 15,
            HELPS if member.leader else HELPS_PALE,
            HELPS,
        )
        for member in result.members[:_MOST_IN_A_TEAM]
    }
    drawn = set(nodes)
    links = []
    for link in result.links:
        if {link.person, link.other} <= drawn:
            for step in link.through:
                nodes.setdefault(step.person, Node(step.person, step.name, "", 7, LINE, MUTED))
            chain = [link.person, *(step.person for step in link.through), link.other]
            links += [Link(*pair, MUTED, 1.5) for pair in pairwise(chain)]
    described = ", ".join(member.name for member in result.members[:_MOST_IN_A_TEAM])
    return draw_graph(list(nodes.values()), links, f"The team: {described}", width)
