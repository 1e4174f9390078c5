"""Shapley values of skills, keywords and collaborations for a decision."""
