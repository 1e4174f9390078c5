"""Saliency and counterfactuals for any system that answers probes."""

from exes_explainer.checking import check
from exes_explainer.service import explain

__all__ = ["check", "explain"]
