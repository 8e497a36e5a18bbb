"""Plan what to judge, ask an engine, and aggregate the judgments."""
