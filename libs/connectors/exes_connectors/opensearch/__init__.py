"""An OpenSearch index and its search template, as a system. The live index is only read."""
