"""The team formation paper's experiments, and the cost of a membership probe."""
