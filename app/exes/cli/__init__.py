"""The `exes` command. Slow imports are deferred until a command runs."""

from exes.cli import keys, networks, questions, report, reviews, servers, systems
from exes.cli.group import main

__all__ = ["keys", "main", "networks", "questions", "report", "reviews", "servers", "systems"]
