"""Results in plain words. The command line, the pages and the reports all take theirs from here."""
