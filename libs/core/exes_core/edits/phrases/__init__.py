"""The phrases of a question's text."""
