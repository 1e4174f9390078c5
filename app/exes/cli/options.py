"""Arguments and options that several commands share.

Each option's parameter is named as the request's field, so `request_from` can build any request.
"""

import csv
import json
import os
from collections.abc import Callable, Mapping
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeVar

import click

from exes_core.wording.typed import json_or_text, parse_query, split_commas

if TYPE_CHECKING:
    from pydantic import BaseModel

    from exes.operations import Operations
    from exes_platform.storage.store import Store

Command = TypeVar("Command", bound=Callable[..., Any])
Model = TypeVar("Model", bound="BaseModel")


def store() -> "Store":
    from exes_platform.storage.store import DEFAULT_TENANT, Store, default_home

    return Store(default_home(), os.environ.get("EXES_TENANT") or DEFAULT_TENANT)


def operations() -> "Operations":
    from exes.loading import Loader
    from exes.operations import Operations

    return Operations(Loader(store()))


def request_from(model: type[Model], options: Mapping[str, Any]) -> Model:
    """The request made of those options that were given."""
    from exes_client.schemas.common import validated

    return validated(
        model, {key: value for key, value in options.items() if value not in (None, ())}
    )


def together(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


class Parsed(click.ParamType[Any]):
    def __init__(self, name: str, parse: Callable[[str], Any]) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except (ValueError, csv.Error) as error:
            self.fail(f"{value[:200]!r} is not valid {self.name}: {error}", param, ctx)


def _parse_pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ValueError("it has no '='")
    return key.strip(), value.strip()


def _parse_setting(text: str) -> tuple[str, Any]:
    key, value = _parse_pair(text)
    return key.replace("-", "_"), json_or_text(value)


JSON = Parsed("JSON", json.loads)
PAIR = Parsed("KEY=VALUE", _parse_pair)
QUERY = Parsed("query", parse_query)
SETTING = Parsed("KEY=VALUE", _parse_setting)


def list_option(flag: str, metavar: str, text: str) -> Callable[[Command], Command]:
    """Items between commas. A repeat adds to them, where click would keep only the last."""

    def joined(ctx: click.Context, param: click.Parameter, lists: tuple[list[str], ...]) -> Any:
        return list(chain.from_iterable(lists)) if lists else None

    items = Parsed("list", split_commas)
    return click.option(
        flag, type=items, multiple=True, callback=joined, metavar=metavar, help=text
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print the HTTP API's JSON.")
question_options = together(
    click.argument("network"),
    click.argument("query", type=QUERY),
    click.option("-k", type=int, help="How many to pick.  [default: 10, or half the people]"),
    click.option("--system", help="A ranker or team former.  [default: the network's]"),
    click.option("--text", help="Free text, for a system of your own."),
    click.option("--context", type=JSON, help="Any JSON, for a system of your own."),
    list_option("--candidates", "IDS", "Pick only among these."),
    list_option("--exclude", "IDS", "Never pick these."),
    click.option("--versions", type=JSON, help="The `versions` of an earlier answer."),
)
team_options = together(
    click.option("--leader", metavar="ID", help="Whom the team grows around."),
    click.option("--ranker", help="The ranker that the team former consults."),
)
edit_option = click.option(
    "--edit", "edits", type=JSON, multiple=True, help="Ask what if: an edit, as JSON. Repeatable."
)
page_options = together(
    click.option("--contains", help="Only those whose name holds this."),
    click.option("--limit", type=int, help="[default: 1000]"),
    click.option("--after", help="Continue after this one."),
)
