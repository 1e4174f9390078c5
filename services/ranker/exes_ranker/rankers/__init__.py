"""The built-in rankers, a folder each."""
