"""The methods of the Python API. Each describes its call once, for workspaces and clients."""
