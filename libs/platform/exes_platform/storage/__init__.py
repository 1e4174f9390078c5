"""Where networks, models and uploads are kept. docs/storage.md describes the format."""
