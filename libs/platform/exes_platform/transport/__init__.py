"""Probes and pruners across processes: the wire format, and its HTTP and Celery transports."""
