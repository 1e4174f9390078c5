"""Fetch and cache people's live documents, and apply profile changes to them."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.analysis import Edited
from exes_connectors.opensearch.editing import Difference, Editor
from exes_connectors.opensearch.index import Document, LiveIndex
from exes_connectors.scorer.profiles import EditedProfile, Profile, Profiles


class Documents:
    def __init__(self, endpoint: Endpoint, index: LiveIndex, profiles: Profiles) -> None:
        self._endpoint, self._index, self._profiles = endpoint, index, profiles
        self._fetched: dict[str, Document | None] = {}
        self._differences: dict[bytes, tuple[Profile, Difference]] = {}

    @cached_property
    def editor(self) -> Editor:
        return Editor(self._endpoint, self._index, self._profiles.network)

    def known(self, people: Iterable[str]) -> list[str]:
        """Only people in the network. Others may have been erased, so they are never copied."""
        return [person for person in people if person in self._profiles.roster.numbers]

    def of(self, people: Sequence[str]) -> list[Document]:
        """The documents of these people. People without a document are skipped."""
        missing = sorted(set(people) - self._fetched.keys())
        found = {document.person: document for document in self._index.documents(missing)}
        self._fetched |= {person: found.get(person) for person in missing}
        return list(filter(None, map(self._fetched.get, people)))

    def edited(self, wanted: Iterable[bytes]) -> dict[bytes, Edited]:
        """The edited document for each of the changes, omitting changes that alter nothing."""
        differences, edited = {changes: self._difference(changes) for changes in wanted}, {}
        self.of([before.id for before, difference in differences.values() if difference])
        for changes, (before, difference) in differences.items():
            if difference and (document := self._fetched[before.id]):
                source = self.editor.edited(document, before, difference)
                if source != document.source:
                    edited[changes] = Edited(document, source)
        return edited

    def list_changed_by(self, edit: bytes) -> str | None:
        """The field that the edit changes, if it only adds or removes list values. Else None."""
        difference = self._difference(edit)[1]
        if difference.skills and self.editor.skills.shape == "list":
            return self._endpoint.skills_field
        return self._endpoint.collaborators_field if difference.collaborators else None

    def _difference(self, changes: bytes) -> tuple[Profile, Difference]:
        if changes not in self._differences:
            after = EditedProfile(self._profiles, changes)
            before = self._profiles[self._profiles.roster.numbers[after.id]]
            self._differences[changes] = before, self.editor.difference(before, after)
        return self._differences[changes]
