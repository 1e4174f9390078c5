"""Networks, models and uploads, as files."""
