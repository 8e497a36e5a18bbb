"""Judges turn answers into tasks, and judgments into scores. `registry` lists them."""
