"""Read everyone out of an index, for an import."""

from collections.abc import Iterator
from typing import Any

from exes_client.errors import BadInput
from exes_client.schemas.connections import Endpoint
from exes_client.schemas.imports import ImportOptions
from exes_connectors.opensearch.cluster import Cluster, Json
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.index import LiveIndex
from exes_connectors.opensearch.paths import listed, value_at
from exes_connectors.opensearch.skills import SkillsField


def endpoint_of(options: ImportOptions) -> Endpoint:
    return Endpoint(url=options.opensearch, auth_header=options.auth_header)


def read_people(options: ImportOptions) -> Iterator[dict[str, Any]]:
    """For each document: `id`, `name`, `skills`, `attributes`, `collaborators` and `texts`."""
    try:
        index = LiveIndex(Cluster(endpoint_of(options)), options.index or "", options.id_field)
        yield from _people(index, options)
    except Failure as failure:
        raise BadInput(failure.in_full("OpenSearch")) from None


def _people(index: LiveIndex, options: ImportOptions) -> Iterator[dict[str, Any]]:
    named = [*options.attributes, *options.protected]
    if strays := sorted((options.attribute_fields or {}).keys() - set(named)):
        raise BadInput(f"List {strays[0]!r} in `attributes` or `protected`, or give it no field.")
    # Attributes that the index lacks may come from files in the same import.
    attributes = {
        name: options.field_of(name)
        for name in named
        if name in (options.attribute_fields or ()) or name in index.fields
    }
    others = options.name_field, options.text_field, options.collaborators_field
    paths = list(
        filter(None, [options.skills_field, options.level_field, *others, *attributes.values()])
    )
    for path in paths:
        index.insist_on(path)
    sample = index.sample(options.skills_field or "")
    skills = SkillsField.of(options, [document.source for document in sample])

    def values(source: Json, path: str | None) -> list[Any]:
        return listed(value_at(source, path)) if path else []

    for person, source in index.everyone(paths):
        yield {
            "id": person,
            "name": " ".join(map(str, values(source, options.name_field)[:1])),
            "skills": skills.levels(source),
            "attributes": {name: values(source, path) for name, path in attributes.items()},
            "collaborators": list(map(str, values(source, options.collaborators_field))),
            "texts": list(map(str, values(source, options.text_field))),
        }
