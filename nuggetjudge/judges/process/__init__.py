"""How an agent searched, from its log."""
