"""Own levels of the query's skills, and a share of collaborators'. It needs no training."""
