"""Built-in team formers."""
