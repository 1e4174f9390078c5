"""Evaluate rankers and team formers on a network's own past works."""

from exes.evaluation.running import evaluate

__all__ = ["evaluate"]
