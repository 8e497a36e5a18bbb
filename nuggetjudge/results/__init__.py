"""The result of a scoring, its signatures, and the output folder."""
