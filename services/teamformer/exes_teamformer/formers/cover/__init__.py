"""Set cover."""
