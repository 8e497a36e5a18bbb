"""Two runs side by side: what changed, whether it is real, and the gate."""
