"""A team that grows outwards from its leader."""
