"""A judge on the CPU: choose the evidence, run an entailment model on it, and weigh the signs."""
