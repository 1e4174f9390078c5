"""A package, so that its tests can share one cluster and then stop it."""
