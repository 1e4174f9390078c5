"""Read files, and build networks from them."""
