"""A team that covers the query, whoever has worked together."""
