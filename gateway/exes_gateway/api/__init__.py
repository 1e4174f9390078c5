"""The routes of the HTTP API. The pages call them too, so both make the same checks."""
