"""A PyG module as a system."""
