"""The graph network."""
