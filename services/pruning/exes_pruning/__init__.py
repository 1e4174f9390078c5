"""Models that say which edits are plausible: a skill embedding and link prediction."""
