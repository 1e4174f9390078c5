"""The web app: pages drawn on the server, from what the caller may see."""
