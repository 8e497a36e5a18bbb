"""A local page on which people label a sample, or choose between two answers."""
