"""Users' own rankers and team formers: Python functions, PyG modules and HTTP endpoints."""
