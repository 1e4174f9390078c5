"""Free text: its words, its phrases, and the skills that it names."""
