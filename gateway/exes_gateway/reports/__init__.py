"""Figures, HTML reports and CSV. Nothing here needs a server."""
