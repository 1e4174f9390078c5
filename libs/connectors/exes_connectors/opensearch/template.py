"""Fill in the customer's search template, escaping user input so that it cannot inject syntax."""

import json
import re
from typing import Any

from exes_client.errors import BadInput
from exes_connectors.opensearch import mustache
from exes_connectors.opensearch.cluster import Json
from exes_connectors.opensearch.supported import scoring_query
from exes_connectors.views import Query

VARIABLES = "{{query}}, {{skills}}, {{text}} or {{#keywords}}"

_SLOT = re.compile("\ue000(\\d+)\ue001")
"""A placeholder for a string until the JSON is parsed, marked by private-use characters."""
_SYNTAX = {
    "query_string": re.compile(r'[-+=&|!(){}\[\]^"~*?:\\/]|\b(?=(?:AND|OR|NOT)\b)'),
    "simple_query_string": re.compile(r'[-+|()"~*\\]'),
    "wildcard": re.compile(r"[*?\\]"),
    "regexp": re.compile(r'[.?+*|{}\[\]()"\\#@&<>~]'),
}


class Template:
    def __init__(self, text: str, id_field: str | None) -> None:
        source, self._defaults = _unwrapped(text)
        self._parts, self._id_field = mustache.parse(source), id_field

    def query(self, question: Query) -> Json:
        strings: list[str] = []

        def slot(text: str) -> str:
            strings.append(text)
            return f"\ue000{len(strings) - 1}\ue001"

        rendered = mustache.render(self._parts, self._defaults | _variables(question), slot)
        try:
            body = json.loads(rendered, parse_constant=str)
        except json.JSONDecodeError as error:
            near = _SLOT.sub("…", rendered[max(0, error.pos - 40) : error.pos + 20])
            raise BadInput(
                "The template does not give JSON for this question, near "
                f"{' '.join(near.split())!r}. "
                "Put text in quotes, and give what may be missing a default."
            ) from None
        except RecursionError:
            raise BadInput("The template is nested too deeply.") from None
        if not isinstance(body, dict) or not isinstance(body.get("query"), dict):
            raise BadInput('The template must give the body of a search, as in {"query": {...}}.')
        return scoring_query(_filled(body, strings, ()), self._id_field)


def _variables(question: Query) -> Json:
    keywords = [
        {"name": name, "weight": question.weights[name], "least": question.least[name]}
        | {"first": not at, "last": at == len(question) - 1}
        for at, name in enumerate(question)
    ]
    typed = " ".join(filter(None, [*question, question.text]))
    values = {"query": typed, "skills": list(question), "keywords": keywords, "text": question.text}
    return values | ({} if question.context is None else {"context": question.context})


def _unwrapped(text: str) -> tuple[str, Json]:
    """The source and default `params`. Accepts `_search/template` and `_scripts` bodies."""
    try:
        outer = json.loads(text)
        inner = outer.get("script", outer)
        source, defaults = inner["source"], dict(outer.get("params") or inner.get("params") or {})
    except ValueError, LookupError, AttributeError, TypeError, RecursionError:
        return text, {}
    # Add line breaks, or JSON's own `}}` after a tag could be read as part of the tag.
    return source if isinstance(source, str) else json.dumps(source, indent=0), defaults


def _filled(value: Any, strings: list[str], path: tuple[str, ...]) -> Any:
    if isinstance(value, str):
        return _SLOT.sub(lambda slot: _escaped(strings[int(slot[1])], path), value)
    if isinstance(value, list):
        return [_filled(each, strings, path) for each in value]
    if isinstance(value, dict):
        return {
            _filled(key, strings, ()): _filled(each, strings, (*path, key))
            for key, each in value.items()
        }
    return value


def _escaped(text: str, path: tuple[str, ...]) -> str:
    """Escape user text for clauses with their own syntax, such as `query_string` or `regexp`."""
    text, (*_, outer, clause, key) = text.encode(errors="replace").decode(), ("", "", "", *path)
    if key == "script" or (clause == "script" and key in ("source", "inline", "id")):
        raise BadInput("The template puts text into a script. Pass it in the script's `params`.")
    if key in ("fields", "default_field") and set(text) & set("*^"):
        raise BadInput(f"{text!r} cannot be part of a field's name, where * and ^ have a meaning.")
    if key == "query" and clause == "query_string":
        text = re.sub("[<>]", " ", text)  # These two cannot be escaped.
    syntax = _SYNTAX.get(clause) if key == "query" or clause in ("wildcard", "regexp") else None
    if outer in ("wildcard", "regexp") and key in ("value", "wildcard"):
        syntax = _SYNTAX[outer]
    return syntax.sub(r"\\\g<0>", text) if syntax else text
