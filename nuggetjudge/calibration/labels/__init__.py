"""Read two sets of labels, pair them, and measure how far they agree."""
