"""The probes that workers run for one search. This code does not compare groups."""
