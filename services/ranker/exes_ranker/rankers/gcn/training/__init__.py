"""Train the `gcn` ranker on a network's past works."""
