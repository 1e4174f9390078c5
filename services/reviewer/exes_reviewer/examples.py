"""The single explanations that a finding points to."""

import json
import shlex

from exes_client.schemas.explanations import ExplanationRequest
from exes_client.schemas.reviews import Example
from exes_core.wording.filters import typed_filters
from exes_core.wording.phrases import query_phrase, quote, shortened
from exes_core.wording.typed import join_commas


def sentence_of(example: Example) -> str:
    ranks = (
        " Their rank would go from {:,} to {:,}.".format(*example.ranks) if example.ranks else ""
    )
    return f"For {_search_of(example)}, {example.name} {example.text}{ranks}"


def nameless_sentence_of(example: Example) -> str:
    return f"For {_search_of(example)}, someone {example.text}"


def _search_of(example: Example) -> str:
    asked = ExplanationRequest(**example.question)
    words = query_phrase(asked.query) or shortened(asked.text or "", 80)
    return "; ".join([quote(words), *typed_filters(asked.filters)])


def command_for(example: Example) -> str:
    """The `exes why` command for an example. It runs on the network's current version."""
    asked = ExplanationRequest(**example.question)
    options = {
        "person": asked.person,
        "text": asked.text,
        "system": asked.system,
        "ranker": asked.ranker,
        "leader": asked.leader,
        "candidates": join_commas(asked.candidates or []),
        "exclude": join_commas(asked.exclude),
        "context": asked.context is not None and json.dumps(asked.context),
    }
    words = [word for name, value in options.items() if value for word in (f"--{name}", value)]
    words += (word for each in typed_filters(asked.filters) for word in ("--filter", each))
    words += ["-k", str(asked.k)] * bool(asked.k)
    query = query_phrase(asked.query)
    # `--` stops a query that starts with a hyphen from being parsed as an option.
    last = ["--"] * query.startswith("-") + [query] * bool(query)
    return shlex.join(["exes", "why", asked.network, *words, *last])
