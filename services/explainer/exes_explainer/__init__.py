"""Answers questions about any system that answers probes."""
