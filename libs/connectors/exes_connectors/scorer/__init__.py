"""A function or an endpoint that scores one profile at a time, as a system."""
