"""The evaluation of the thesis (chapter 4), on other data."""
