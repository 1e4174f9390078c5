"""The searches to review, from a file or from recent works."""
