"""Refuse, when connecting, an index or a template that could not give true answers."""

from collections import Counter
from fnmatch import fnmatchcase

from exes_client.errors import BadInput
from exes_client.schemas.connections import Endpoint
from exes_connectors.opensearch.errors import Failure
from exes_connectors.opensearch.index import LiveIndex
from exes_connectors.opensearch.snapshot import Snapshot
from exes_connectors.opensearch.template import VARIABLES, Template
from exes_connectors.views import Query
from exes_core.network import Network

_SKILLS_TRIED = 6


def verify(snapshot: Snapshot, endpoint: Endpoint, template: Template, network: Network) -> None:
    _check_fields(snapshot.index, endpoint, network)
    skills = _commonest_skills(snapshot, network)
    questions = [Query(skills[:1]), Query(skills[1:] or skills)]
    if not endpoint.skills_only:
        questions += [Query([], text=" ".join(skills)), Query(skills[:2], text=skills[-1])]
    queries = list(map(template.query, questions))
    if all(query == template.query(Query(["another"])) for query in queries):
        raise BadInput(f"The template does not use the question. Put {VARIABLES} in it.")
    matched = list(map(snapshot.check_parity, queries))
    if not any(matched):
        raise Failure(
            f"finds nobody for common skills such as {skills[0]!r}, so its scores cannot be "
            "checked. If the template needs a `context`, give it a default in `params`"
        )


def _check_fields(index: LiveIndex, endpoint: Endpoint, network: Network) -> None:
    for attribute in endpoint.attribute_fields or ():
        network.kept_attributes().named(attribute)
    edited = [
        endpoint.skills_field,
        endpoint.level_field,
        endpoint.text_field,
        endpoint.collaborators_field,
    ]
    kept = index.definition["mappings"].get("_source", {})
    for field in filter(None, [*edited, *(endpoint.attribute_fields or {}).values()]):
        index.insist_on(field)
        whole = field.rpartition(".")[0]
        if "fields" in index.fields.get(whole, {}):
            raise Failure(f"makes {field!r} from {whole!r}. Name that, which is in `_source`")
        if any(fnmatchcase(field, pattern) for pattern in kept.get("excludes", ())):
            raise Failure(f"leaves {field!r} out of `_source`, so it cannot be edited")


def _commonest_skills(snapshot: Snapshot, network: Network) -> list[str]:
    """The commonest skills in sampled documents. Raises if the sample does not fit the network."""
    editor = snapshot.documents.editor
    ours = [each for each in editor.sample if network.find_person(each.person) is not None]
    if not (ours := ours or snapshot.index.documents(list(network.person_ids)[:200])):
        raise Failure(
            f"has ids such as {editor.sample[0].person!r}, and the network has ids such as "
            f"{network.person_ids[0]!r}. Name the `id_field`, or import the network from the index"
        )
    written = [name for each in ours for name in editor.skills.levels(each.source)]
    known = Counter(filter(None, map(editor.meant, written)))
    if 2 * known.total() <= len(written):
        unknown = next((name for name in written if not editor.meant(name)), "")
        raise Failure(
            f"holds mostly skills that the network lacks, such as {unknown[:60]!r}. Check the "
            "`skills_field` and `skills_separator`, or import the network from the index"
        )
    return [skill for skill, _ in known.most_common(_SKILLS_TRIED)]
