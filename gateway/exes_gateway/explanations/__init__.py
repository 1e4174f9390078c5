"""Ask for explanations."""
