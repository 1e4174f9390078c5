"""Link prediction: a vector for each person, whose dot products are log-odds of collaborating."""

from pydantic import Field

from exes_client.schemas.common import Request
from exes_core.bundle import Bundle
from exes_core.network import Network
from exes_core.progress import Progress
from exes_pruning.vectors import carried_rows


class Settings(Request):
    dimensions: int = Field(64, ge=2, le=1024)
    steps: int = Field(200, ge=1, le=100_000)


def lacks(network: Network) -> str | None:
    return None if network.n_collaborations else "The network has no collaborations to learn from."


def train(network: Network, settings: Settings, seed: int, progress: Progress) -> Bundle:
    progress.report("learning likely collaborations", 0)
    from exes_pruning.autoencoder import fit

    vectors, bias = fit(network, settings.dimensions, settings.steps, seed, progress)
    return Bundle({"vectors": vectors}, {"bias": bias})


def carry(model: Bundle, old: Network, new: Network) -> Bundle:
    numbers = {person: number for number, person in enumerate(old.person_ids)}
    old_rows = map(numbers.get, new.person_ids)
    vectors = carried_rows(model.arrays["vectors"], old_rows, new.collaborations)
    return Bundle({"vectors": vectors}, model.meta)
