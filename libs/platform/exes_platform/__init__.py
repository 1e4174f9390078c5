"""Storage, the database, jobs, and transport between processes."""
