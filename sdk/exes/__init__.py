"""ExES explains expert search and team formation."""
