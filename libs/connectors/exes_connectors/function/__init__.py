"""A Python function as a system."""
