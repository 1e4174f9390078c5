"""Reviews: what they find, their time, and their parts in a cluster."""
