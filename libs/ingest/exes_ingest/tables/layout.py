"""A table with the role of each of its columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from exes_client.schemas.imports import ImportOptions
from exes_client.schemas.plans import TableKind
from exes_core.cleaning import clean, skill_key
from exes_ingest.tables.table import Column, Table


@dataclass(frozen=True)
class Layout:
    table: Table
    kind: TableKind
    roles: dict[str, int]
    """Only the roles that count in this kind of table."""
    wide: Sequence[int] = ()
    """The columns that are each a skill."""
    passed_over: Mapping[int, str] = field(default_factory=dict)
    """Why each other column of levels was not taken as a skill."""

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> Column:
        return self.table.columns[self.roles[role]]

    @property
    def lists_skills(self) -> bool:
        return self.kind == "people" and bool({"skill", "skills", "skill_id"} & self.roles.keys())

    @property
    def key(self) -> Column:
        """The column that says what each row is about."""
        own = ("work", "title") if self.kind == "works" else ("person", "skill_id")
        return self[next(role for role in own if role in self)]

    def exploded(
        self, role: str, lists: Sequence[Sequence[tuple[str, str]]], second: str = "unused"
    ) -> Layout:
        """Expand a column of lists to a row per pair. Second items get the role `second`."""
        table = self.table.exploded(self.roles[role], lists)
        return replace(self, table=table, roles=self.roles | {second: len(table.columns) - 1})

    def attributes(self, options: ImportOptions) -> dict[str, int]:
        """Map each attribute's name, as the options spell it, to its column."""
        # A column named in both lists is protected.
        names = {skill_key(clean(name)): name for name in options.attributes + options.protected}
        headers = enumerate(self.table.headers if self.kind == "people" else ())
        return {names[key]: n for n, header in headers if (key := skill_key(header)) in names}
