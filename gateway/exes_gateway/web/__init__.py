"""The web app: server-rendered pages, limited to what the caller may see."""
