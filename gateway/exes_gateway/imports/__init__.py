"""Bring data in, and change it."""
