"""A person's past works."""
