"""The Python API: each call is described once, then run in process or over HTTP."""
