"""How far cited sources can be trusted."""
