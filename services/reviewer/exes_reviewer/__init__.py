"""Review a whole system over a log of searches."""
