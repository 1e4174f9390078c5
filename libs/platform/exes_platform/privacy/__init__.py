"""The audit log, and the database's side of erasing a person."""
