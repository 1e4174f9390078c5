"""The SQL database of jobs and keys: SQLite when embedded, PostgreSQL in a cluster."""
