"""Leaderboards: pinning a scoring, the rules against gaming, and other boards' layouts."""
