"""Counterfactuals that need 2 to 4 edits, for people as far down as rank 200."""
