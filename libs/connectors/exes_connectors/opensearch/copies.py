"""Edited documents as one query sees them, with as few as possible sent to a scratch index.

Most edits touch none of the query's terms. Such an edit changes only its field's length, so the
document's formula without it is reused, with that length.
"""

from collections.abc import Collection, Iterable, Sequence

from exes_connectors.opensearch.analysis import Edited, Length
from exes_connectors.opensearch.documents import Documents
from exes_connectors.opensearch.rescoring import Copy, Rescorer
from exes_connectors.opensearch.statistics import Shift
from exes_connectors.scorer.profiles import single_changes

_WITNESSES = 2

Growth = tuple[tuple[str, Length], ...]


class Copies(dict[bytes, Copy | None]):
    """A cache of edited documents, keyed by profile changes. None if the document is unchanged."""

    def __init__(self, documents: Documents, rescorer: Rescorer) -> None:
        self._documents, self.rescorer = documents, rescorer
        self._growths: dict[bytes, Growth | None] = {}
        self._people: dict[bytes, str] = {}
        self._unedited: dict[str, Copy] = {}
        self._resized: dict[tuple[str, bytes, Growth], Copy | None] = {}

    def make(self, wanted: Collection[bytes], shortcuts: bool) -> None:
        new = [changes for changes in wanted if changes not in self]
        if shortcuts:
            self._by_lengths(new)
        self._in_full(new)

    def _in_full(self, wanted: Iterable[bytes]) -> None:
        if not (new := [changes for changes in wanted if changes not in self]):
            return
        edited = self._documents.edited(new)
        made = self._scratch(list(edited.values())) if edited else []
        self.update(dict.fromkeys(new) | dict(zip(edited, made, strict=True)))

    def _scratch(self, edited: Sequence[Edited]) -> list[Copy]:
        witnesses = self._documents.of(self._documents.known(self.rescorer.first)[:_WITNESSES])
        return self.rescorer.copies(edited, witnesses)

    def _by_lengths(self, wanted: Sequence[bytes]) -> None:
        singles = {changes: single_changes(changes) for changes in wanted}
        self._sort({each for parts in singles.values() for each in parts} - self._growths.keys())
        plans = {changes: self._plan(parts) for changes, parts in singles.items()}
        self._in_full({rest for _, rest, _ in plans.values() if rest})
        people = {person for person, _, growth in plans.values() if growth} - self._unedited.keys()
        if people:
            self._scratch([])  # Runs only the parity check.
            found = self.rescorer.unedited(self._documents.of(sorted(people)))
            self._unedited |= {copy.person: copy for copy in found}
        for changes, plan in plans.items():
            person, rest, growth = plan
            if not growth:
                self[changes] = self.get(rest)
                continue
            if plan not in self._resized:
                base = self.get(rest) or self._unedited[person]
                self._resized[plan] = _resized(base, growth)
            if copy := self._resized[plan]:
                self[changes] = copy

    def _sort(self, singles: Collection[bytes]) -> None:
        """Work out which of these edits change only field lengths."""
        analysis = self.rescorer.analysis
        fields = {each: self._documents.list_changed_by(each) for each in singles}
        plain = [each for each, field in fields.items() if field and analysis.only_looks_up(field)]
        edited = self._documents.edited(plain)
        self._growths |= dict.fromkeys(singles) | dict.fromkeys(plain, ())
        for each, growth in zip(edited, analysis.growths(list(edited.values())), strict=True):
            self._growths[each] = None if growth is None else tuple(growth.items())
            self._people[each] = edited[each].before.person

    def _plan(self, singles: Sequence[bytes]) -> tuple[str, bytes, Growth]:
        """Returns the person, the edits that need indexing, and the other edits' length changes."""
        person, rest, total = "", b"", dict[str, Length]()
        for each in singles:
            if (growth := self._growths[each]) is None:
                rest += each
            for field, (tokens, positions) in growth or ():
                person, sofar = self._people[each], total.get(field, (0, 0))
                total[field] = Length(sofar[0] + tokens, sofar[1] + positions)
        return person, rest, tuple(total.items())


def _resized(base: Copy, growth: Growth) -> Copy | None:
    """The copy with new field lengths, or None if the engine's lengths do not match ours."""
    tree, lengths, fields = base.tree, dict(base.lengths), []
    for field, more in growth:
        old = lengths[field]
        new = lengths[field] = Length(old.tokens + more.tokens, old.positions + more.positions)
        fields.append((base.shard, field, bool(new.tokens) - bool(old.tokens), more.tokens))
        if tree and not (tree := tree.resized(field, old.positions, new.positions)):
            return None
    shift = Shift.total([base.shift, Shift(fields=frozenset(fields))])
    return Copy(base.person, base.shard, tree, shift, lengths)
