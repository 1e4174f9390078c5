"""Requests and answers, the same in Python, on the command line and over HTTP."""
