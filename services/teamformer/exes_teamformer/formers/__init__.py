"""The built-in team formers, a folder each."""
