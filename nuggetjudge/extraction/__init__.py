"""Make nuggets from passages, from a corpus, or from answers."""
