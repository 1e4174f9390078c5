"""Jobs. The SQL row is the source of truth, and a message only wakes a worker."""
