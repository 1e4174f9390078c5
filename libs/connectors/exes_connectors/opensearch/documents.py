"""People's live documents, each fetched once, and what profiles' changes make of them."""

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
        """Only these are ever copied. Any other may be someone who was erased."""
        return [person for person in people if person in self._profiles.roster.numbers]

    def of(self, people: Sequence[str]) -> list[Document]:
        """Of those who have one."""
        missing = sorted(set(people) - self._fetched.keys())
        found = {document.person: document for document in self._index.documents(missing)}
        self._fetched |= {person: found.get(person) for person in missing}
        return list(filter(None, map(self._fetched.get, people)))

    def edited(self, wanted: Iterable[bytes]) -> dict[bytes, Edited]:
        """For those changes that alter a document."""
        differences, edited = {changes: self._difference(changes) for changes in wanted}, {}
        self.of([before.id for before, difference in differences.values() if difference])
        for changes, (before, difference) in differences.items():
            if difference and (document := self._fetched[before.id]):
                source = self.editor.edited(document, before, difference)
                if source != document.source:
                    edited[changes] = Edited(document, source)
        return edited

    def list_changed_by(self, edit: bytes) -> str | None:
        """The field, if the edit only adds or removes values of a list."""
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
