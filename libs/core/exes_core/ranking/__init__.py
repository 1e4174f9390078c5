"""Ranks, ties, eligibility and batching, for every ranker that gives scores."""
