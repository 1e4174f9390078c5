"""Each speed target beside its measured figure."""
