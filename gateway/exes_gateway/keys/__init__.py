"""API keys, and who is asking."""
