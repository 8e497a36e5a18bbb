"""Draw a sample for people to label, and correct the scores with their labels."""
