"""Arguments and options that several commands share.

Each option is named after the keyword argument of the workspace method that receives it.
"""

import csv
import json
from collections.abc import Callable
from itertools import chain
from typing import Any

import click

from exes_core.wording.typed import json_or_text, parse_query, split_commas


def together[Command: Callable[..., Any]](
    *decorators: Callable[[Any], Any],
) -> Callable[[Command], Command]:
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


def list_option[Command: Callable[..., Any]](
    flag: str, metavar: str, text: str
) -> Callable[[Command], Command]:
    """An option for a comma-separated list. Repeating it extends the list."""

    def joined(ctx: click.Context, param: click.Parameter, lists: tuple[list[str], ...]) -> Any:
        return list(chain.from_iterable(lists)) if lists else None

    items = Parsed("list", split_commas)
    return click.option(
        flag, type=items, multiple=True, callback=joined, metavar=metavar, help=text
    )


json_option = click.option("--json", "as_json", is_flag=True, help="Print the HTTP API's JSON.")
