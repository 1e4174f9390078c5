"""Skills, and their levels."""
