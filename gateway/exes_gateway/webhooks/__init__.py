"""Tell a caller that a job has ended."""
