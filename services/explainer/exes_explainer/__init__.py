"""Saliency and counterfactual search over any system that answers probes."""
