"""The keywords of a query."""
