"""Find the smallest sets of edits that flip a decision."""
