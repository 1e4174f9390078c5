"""Submit jobs, follow them and keep their table in order."""
