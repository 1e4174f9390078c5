"""Customers' own rankers and team formers. Each folder is one way to connect them."""
