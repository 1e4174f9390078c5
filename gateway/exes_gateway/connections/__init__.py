"""Users' own systems."""
