"""What someone who holds a token for themselves may ask, and what they are shown."""
