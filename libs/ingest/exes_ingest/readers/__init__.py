"""Read files, graphs and data frames into a network."""

from exes_ingest.readers.sources import Source, read_sources

__all__ = ["Source", "read_sources"]
