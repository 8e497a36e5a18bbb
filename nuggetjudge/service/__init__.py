"""The HTTP service: scores on request, and the leaderboard of a benchmark."""
