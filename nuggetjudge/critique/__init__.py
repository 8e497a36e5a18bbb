"""Judges for an agent to use while it runs, and to learn from."""
