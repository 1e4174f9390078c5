"""The public HTTP API: keys, routes and job status."""
