"""What workers ask a system about one search. None of it knows who is in which group."""
