"""How attribute edits are read, applied, valued and said.

An edit's target is the attribute's number, and its weight is one more than the new value's label.
"""

from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from exes_client.schemas.edits import AttributeEdit, AttributeFeature
from exes_core.arrays import Floats, Ints, with_cells
from exes_core.attributes import NO_LABEL, Attribute
from exes_core.edits.candidates import Candidates, SpaceRequest
from exes_core.edits.family import Family, Operation, refuse_unless
from exes_core.edits.features import Features, Label, Players
from exes_core.edits.focus import Focus
from exes_core.edits.table import NOBODY, EditTable, Row
from exes_core.inquiry import Query
from exes_core.network import Network
from exes_core.selection import best_first
from exes_core.wording.phrases import Names

_MOST_VALUES = 200


def _others(focus: Focus, person: int, attribute: Attribute) -> tuple[Ints, Floats]:
    """The labels of the values that the person lacks, and how plausible each is: a number or a date
    by how near it is to their own, and any other by how common it is. Those that pass a filter
    which the person fails come first, and then the commonest."""
    attributes = focus.network.kept_attributes()
    labels, own = (
        np.arange(len(attributes.labels))[attribute.labels],
        attributes.label_of(person, attribute),
    )
    counts = np.bincount(attributes.table.indices, minlength=len(attributes.labels))
    shares = counts[labels] / focus.network.n_people
    plausibility = np.sqrt(shares)
    if own != NO_LABEL and (places := attribute.places) is not None:
        plausibility = 1 - np.abs(places - places[own - attribute.first]) / len(places)
    failed = (each for each in focus.screening.failed_by(person) if each.attribute is attribute)
    passes = sum(each.passing[labels] for each in failed)
    order = best_first(np.where(passes, 1 + plausibility, shares), len(labels))
    order = order[labels[order] != own]
    return labels[order], plausibility[order]


def _open(focus: Focus) -> list[Attribute]:
    return [each for each in focus.network.kept_attributes() if not each.protected]


def _changes(request: SpaceRequest) -> Candidates:
    focus, tables, left_out = request.focus, [], 0
    fits: list[Floats] = [np.zeros(0)]
    for attribute in _open(focus) * bool(request.limits.open_people(np.array([focus.person]))[0]):
        labels, fit = _others(focus, focus.person, attribute)
        tables.append(
            EditTable.of(SET_ATTRIBUTE, focus.person, attribute.number, labels[:_MOST_VALUES] + 1)
        )
        fits.append(fit[:_MOST_VALUES])
        left_out += len(labels[_MOST_VALUES:])
    plausibility = np.concatenate(fits)
    ones = np.ones(len(plausibility))
    return Candidates(EditTable.join(tables), plausibility, ones, plausibility + 1e-6, left_out)


SET_ATTRIBUTE = Operation(
    9,
    "set_attribute",
    _changes,
    "giving the person another value of an attribute that is not protected",
    radius=0,
    form=("Someone's attribute changes", "person", "attribute", "value"),
)


class _Attributes(Family):
    name = noun = "attributes"
    operations = (SET_ATTRIBUTE,)
    schema, removal = AttributeEdit, SET_ATTRIBUTE

    def check(self, network: Network, query: Query) -> None:
        network.kept_attributes()

    def edit_network(self, network: Network, edits: EditTable) -> Network:
        attributes, cells = network.kept_attributes(), []
        for edit in edits:
            old = attributes.label_of(edit.person, attributes.numbered(edit.target))
            cells += [(edit.person, old, 0)] * (old != NO_LABEL)
            cells.append((edit.person, int(edit.weight) - 1, 1))
        table = with_cells(attributes.table, *np.array(cells).T)
        return replace(network, attributes=replace(attributes, table=table))

    def resolve(
        self, network: Network, query: Query, edit: AttributeEdit
    ) -> tuple[int, int, float]:
        attributes, person = network.kept_attributes(), network.person(edit.person)
        attribute = attributes.unprotected(edit.attribute, "edited")
        label, fact = (
            attribute.label(edit.value),
            f"{edit.person!r} already has that {attribute.name!r}",
        )
        refuse_unless(label != attributes.label_of(person, attribute), fact, edit.op)
        return person, attribute.number, label + 1

    def describe(self, network: Network, query: Query, edit: Row) -> dict[str, Any]:
        attribute = network.kept_attributes().numbered(edit.target)
        if edit.person == NOBODY:
            return {"attribute": attribute.name}
        value = attribute.value(int(edit.weight) - 1)
        return {
            "person": network.person_ids[edit.person],
            "attribute": attribute.name,
            "value": value,
        }

    def phrase(self, edit: AttributeEdit, names: Names) -> str:
        return f"{names[edit.person]}'s {edit.attribute} becomes {edit.value}"

    def usual(self, focus: Focus, selected: bool) -> list[Operation]:
        return [SET_ATTRIBUTE]

    def features(self, focus: Focus, radius: int, budget: int) -> Features:
        """An attribute cannot be taken away, so it is weighed against another value."""
        attributes, rows, against = focus.network.kept_attributes(), [], []
        for person, attribute in product(focus.centres, _open(focus)):
            for label in _others(focus, person, attribute)[0][:1].tolist():
                rows.append((SET_ATTRIBUTE, person, attribute.number, label + 1))
                own = attribute.value(attributes.label_of(person, attribute))
                own, other = "none" if own is None else own, attribute.value(label)
                against.append(f"{attribute.name} {own} against {other}")
        edits = EditTable.from_rows(rows)
        numbers, owners = np.unique(edits.target, return_inverse=True)
        features = Features(Players(EditTable.of(SET_ATTRIBUTE, NOBODY, numbers, 0), edits, owners))
        features.notes += [f"Each value was weighed against another: {'; '.join(against)}."] * bool(
            rows
        )
        return features

    def label(self, feature: AttributeFeature, person: str | None, names: Names) -> Label:
        return Label(feature.attribute, feature.attribute, "their", "their", " (attribute)")

    def samples(
        self, network: Network, query: Query, picked: Ints, people: Ints
    ) -> list[EditTable]:
        attributes = network.attributes
        rows = [
            (SET_ATTRIBUTE, person, each.number, label + 1)
            for each in attributes or ()
            for person, label in product(picked.tolist(), range(each.first, each.labels.stop)[:3])
            if attributes and not each.protected and label != attributes.label_of(person, each)
        ]
        return [EditTable.from_rows(rows)]


ATTRIBUTES = _Attributes()
