"""Make a network the current version of its name."""

from datetime import UTC, datetime

from exes_core.network import Network
from exes_core.progress import SILENT, Progress
from exes_platform.storage.catalogue import ModelEntry, VersionEntry
from exes_platform.storage.store import Store
from exes_platform.training import trainers


def publish(
    store: Store, name: str, network: Network, progress: Progress = SILENT, job: str | None = None
) -> str:
    """Store the network, with the models that can be carried over, and return its version.

    To derive it from the current version without losing a concurrent change, hold `store.lock`.
    """
    try:
        with store.changing(name) as catalogue:
            progress.report("saving", 0)
            entry = _entry(store.write_network(name, network), network)
            known = [old for old in catalogue.versions if old.version == entry.version]
            if known:
                entry = known[0]
            if job is not None:
                entry.jobs.append(job)
            if catalogue.versions and catalogue.entry() is not entry:
                _carry_models(store, name, catalogue.entry(), entry, network, progress)
            catalogue.versions = [old for old in catalogue.versions if old is not entry] + [entry]
    except BaseException:
        store.sweep(name)
        raise
    return entry.version


def _entry(version: str, network: Network) -> VersionEntry:
    return VersionEntry(
        version=version,
        created=datetime.now(UTC),
        people=network.n_people,
        skills=network.n_skills,
        collaborations=network.n_collaborations,
        works=len(network.works or ()),
    )


def _carry_models(
    store: Store,
    name: str,
    old: VersionEntry,
    new: VersionEntry,
    network: Network,
    progress: Progress,
) -> None:
    previous = store.read_network(name, old.version)
    missing = [model for model in old.models if model not in new.models]
    for done, model in enumerate(missing):
        progress.report(f"carrying over {model}", done / len(missing))
        bundle = store.read_model(name, old.version, model, old.models[model].version)
        carried = trainers()[model].carry(bundle, previous, network)
        if carried is not None:
            version = store.write_model(name, new.version, model, carried)
            new.models[model] = ModelEntry(version=version, stale=True)
            if model == old.default_ranker:
                new.default_ranker = model
