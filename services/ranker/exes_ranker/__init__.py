"""Built-in rankers, their training and their probe engine."""
