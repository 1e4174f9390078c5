"""Tradeoffs."""
