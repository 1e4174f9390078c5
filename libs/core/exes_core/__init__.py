"""Types, protocols and storage that every ExES service shares."""
