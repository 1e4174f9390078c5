"""Alembic's scripts, which `Database.migrate` runs."""
