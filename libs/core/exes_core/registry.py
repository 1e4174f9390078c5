"""Things that vary, by name. Any installed package can add some through an entry point."""

from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import entry_points
from typing import Protocol

from exes_client.errors import BadInput, Conflict, did_you_mean, quoted


class Named(Protocol):
    @property
    def name(self) -> str: ...


_entry_points = cache(entry_points)


class Registry[T: Named](Mapping[str, T]):
    """Each entry point of `group` names one item or a list of them. They load on first use."""

    def __init__(self, group: str, noun: str) -> None:
        self.built_in: list[T] = []
        self._group, self._noun = group, noun

    @cached_property
    def _items(self) -> dict[str, T]:
        items = list(self.built_in)
        for point in sorted(_entry_points().select(group=self._group), key=lambda each: each.name):
            loaded = point.load()
            items += loaded if isinstance(loaded, list) else [loaded]
        if len(named := {item.name: item for item in items}) < len(items):
            raise Conflict(f"Two of {self._group} share a name: {quoted(i.name for i in items)}.")
        return named

    def named(self, name: str) -> T:
        """For a name that a user gave."""
        if name not in self:
            hint = did_you_mean(name, self) or f" There are {quoted(self)}."
            raise BadInput(f"No {self._noun} is named {name[:80]!r}.{hint}")
        return self[name]

    def __getitem__(self, name: str) -> T:
        return self._items[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)
