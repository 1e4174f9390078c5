"""Evaluate rankers and team formers on a network's own past works."""
