"""Grade a response against a gold answer by rules: whole words, one to one, never substrings."""
