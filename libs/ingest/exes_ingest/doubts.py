"""Errors for ambiguous files, which list the options for each likely reading."""

import shlex
from collections.abc import Iterable
from typing import NamedTuple

from exes_client.errors import BadInput
from exes_client.schemas.imports import Doubt
from exes_core.wording.typed import join_commas


class Choice(NamedTuple):
    arguments: list[str]
    meaning: str


def unsure(problem: str, choices: Iterable[Choice]) -> BadInput:
    """An error with a line of options per choice, to paste or, in the web app, to click."""
    lines = [f"\n  {shlex.join(arguments)}  # {meaning}" for arguments, meaning in choices]
    return BadInput(problem + " Add the options that fit:" * bool(lines) + "".join(lines))


def naming(**headers: str) -> list[str]:
    return [word for role, header in headers.items() for word in ("--column", f"{role}={header}")]


def listing(option: str, items: Iterable[str]) -> list[str]:
    return [option, join_commas(list(items))]


def accepting(doubt: Doubt, meaning: str) -> Choice:
    return Choice(["--accept", doubt], meaning)
