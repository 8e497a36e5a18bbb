"""Words, sentences and quotes in any script."""
