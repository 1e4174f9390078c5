"""The options and the findings of each kind of question that ships with ExES."""
