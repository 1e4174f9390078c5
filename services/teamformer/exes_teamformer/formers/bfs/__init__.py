"""Breadth first."""
