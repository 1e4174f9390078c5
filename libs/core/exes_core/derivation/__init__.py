"""Skills and collaborations that follow from works."""
