"""A person's attributes. Protected ones are never varied."""
