"""Exact probes of the built-in rankers, at the cost of only what an edit reaches."""
