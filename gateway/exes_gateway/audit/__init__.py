"""Read who asked what about whom."""
