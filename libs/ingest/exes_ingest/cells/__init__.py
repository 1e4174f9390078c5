"""What the text of a cell means: a list, a name, a number, a level or a date."""
