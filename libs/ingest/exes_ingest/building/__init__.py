"""Build networks: from a draft that readers fill, or from another network."""

from exes_ingest.building.draft import Work
from exes_ingest.building.splitting import Split, hold_out

__all__ = ["Split", "Work", "hold_out"]
