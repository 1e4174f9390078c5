"""What a table holds: first decided as a plan, then checked, then read into a draft."""
