"""A model is stored once, as it was trained, and fitted to a version when that is first used."""

from scipy.sparse import csr_array

from exes_client.errors import NotFound, NotTrained
from exes_core.arrays import Texts, canonical
from exes_core.bundle import Bundle
from exes_core.definitions import Trainer
from exes_core.network import Network
from exes_platform.storage.blobs import Blobs
from exes_platform.storage.catalogue import Catalogue, StoredModel, VersionEntry, model_key
from exes_platform.storage.history import TRAINED_ON
from exes_platform.tenants import Tenant


def read_model(tenant: Tenant, name: str, version: str, trainer: Trainer, wanted: str) -> Bundle:
    key = model_key(trainer.name, wanted)

    def make(catalogue: Catalogue, blobs: Blobs, entry: VersionEntry) -> Bundle:
        network = tenant.network(name, version)
        model = fitted(trainer, blobs.read(stored_model(catalogue, key).blob), network)
        if model is None:
            raise NotTrained(f"{key} does not fit this version. Run `exes train {name}`.")
        return trainer.prepare(model, network)

    stored_model(tenant.store.catalogue(name), key)
    return tenant.store.part(name, version, key, make)


def stored_model(catalogue: Catalogue, key: str) -> StoredModel:
    if key not in catalogue.models:
        raise NotFound(f"The network has no model {key!r}. Ask afresh.")
    return catalogue.models[key]


def fitted(trainer: Trainer, stored: Bundle, network: Network) -> Bundle | None:
    """Adapt a stored model to this network's people and skills. None if too few overlap."""
    old = trained_on(stored)
    own = {name: array for name, array in stored.arrays.items() if not name.startswith(TRAINED_ON)}
    model = Bundle(own, stored.meta)
    if old.person_ids.equals(network.person_ids) and old.skill_names.equals(network.skill_names):
        return model
    return trainer.carry(model, old, network)


def trained_on(stored: Bundle) -> Network:
    return outline(**stored.get(TRAINED_ON, ("person_ids", "skill_names")))


def outline(person_ids: Texts, skill_names: Texts) -> Network:
    """A network in which nobody holds a skill or collaborates."""
    people, skills = len(person_ids), len(skill_names)
    empty = (canonical(csr_array((people, width))) for width in (skills, people))
    return Network(person_ids, person_ids, skill_names, *empty)
