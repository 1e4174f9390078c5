"""Past works vote for their members."""
