"""Build networks: from a draft that readers fill, from Python, or from another network."""

from exes_ingest.building.direct import network_from_arrays, network_from_works
from exes_ingest.building.draft import Work
from exes_ingest.building.splitting import Split, hold_out

__all__ = ["Split", "Work", "hold_out", "network_from_arrays", "network_from_works"]
