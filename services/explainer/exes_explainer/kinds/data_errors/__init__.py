"""Data errors."""
