"""From what the workers saw to rates, drivers and findings."""
