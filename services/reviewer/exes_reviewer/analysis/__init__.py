"""Turn the workers' observations into rates, drivers and findings."""
