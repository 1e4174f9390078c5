"""Find the works that match a query, by BM25."""
