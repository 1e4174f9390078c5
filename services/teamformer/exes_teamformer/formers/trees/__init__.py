"""`diameter` and `authority`: teams joined by short paths."""
