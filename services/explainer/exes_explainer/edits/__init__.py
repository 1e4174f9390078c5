"""Which edits a search may use, how plausible each is, and which to try first."""
