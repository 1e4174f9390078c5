"""Who may be picked: `candidates` and `exclude`, and then the filters on attributes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from exes_client.errors import BadInput
from exes_client.schemas.common import QueryRequest, Range, Wanted
from exes_core.arrays import Bools
from exes_core.attributes import Attribute
from exes_core.network import Network


@dataclass(frozen=True)
class Filter:
    attribute: Attribute
    wanted: Wanted
    passing: Bools
    """For each label, whether it passes. The last entry is for having no value."""


@dataclass(frozen=True)
class Screening:
    network: Network
    listed: Bools | None = None
    """Whom `candidates` and `exclude` leave. None for everyone."""
    filters: Sequence[Filter] = ()
    absent: Sequence[str] = ()
    """The ids in `candidates` and `exclude` that this version lacks, such as leavers'."""

    @classmethod
    def of(cls, network: Network, question: QueryRequest) -> Self:
        listed, absent = None, list[str]()
        if question.candidates is not None or question.exclude:
            listed = np.full(network.n_people, question.candidates is None)
            for ids, wanted in ((question.candidates or [], True), (question.exclude, False)):
                found = list(map(network.find_person, ids))
                listed[[person for person in found if person is not None]] = wanted
                absent += (each for each, at in zip(ids, found, strict=True) if at is None)
                if wanted and ids and not listed.any():
                    network.person(ids[0])  # Then they are not ids at all.
        filters = [_filter(network, *each) for each in question.filters.items()]
        return cls(network, listed, filters, list(dict.fromkeys(absent)))

    def eligible_bits(self, without: Collection[Filter] = ()) -> bytes | None:
        """For an `Inquiry`."""
        eligible = self.listed
        for each in self.filters:
            if not any(each is lifted for lifted in without):
                passes = self.network.kept_attributes().table @ each.passing[:-1] > 0
                eligible = passes if eligible is None else eligible & passes
        if eligible is not None and not eligible.any():
            wider = "`filters`" if self.filters else "`candidates`"
            raise BadInput(f"Nobody is eligible. Widen {wider}, or shorten `exclude`.")
        return None if eligible is None else np.packbits(eligible).tobytes()

    def is_listed(self, person: int) -> bool:
        return self.listed is None or bool(self.listed[person])

    def failed_by(self, person: int, labels: Mapping[int, int] | None = None) -> list[Filter]:
        """`labels`, by attribute number, stand in for the person's own."""

        def label(attribute: Attribute) -> int:
            own = self.network.kept_attributes().label_of(person, attribute)
            return (labels or {}).get(attribute.number, own)

        return [each for each in self.filters if not each.passing[label(each.attribute)]]


def _filter(network: Network, name: str, wanted: Wanted) -> Filter:
    attributes = network.kept_attributes()
    attribute = attributes.unprotected(name, "a filter")
    passing = np.zeros(len(attributes.labels) + 1, bool)
    if isinstance(wanted, Range):
        passing[attribute.within(wanted)] = True
        return Filter(attribute, wanted, passing)
    labels = list(map(attribute.label, wanted if isinstance(wanted, list) else [wanted]))
    passing[labels] = True
    return Filter(attribute, [attribute.values[n - attribute.first] for n in labels], passing)
