"""Between processes: the wire format, calls to services, and Celery."""
