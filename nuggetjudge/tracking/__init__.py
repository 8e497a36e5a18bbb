"""Many scorings over time: each measure's line, and where it really changed."""
