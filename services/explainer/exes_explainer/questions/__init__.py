"""What people ask next: advice, trade-offs, comparisons, rules, data errors and stability."""
