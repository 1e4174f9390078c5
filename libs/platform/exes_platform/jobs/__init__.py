"""Jobs. The SQL row is the truth, and a message to a worker is only a wake-up."""
