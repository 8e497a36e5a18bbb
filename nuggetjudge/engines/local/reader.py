"""The old import path of local-1's models."""

from nuggetjudge.engines.local1.reader import Models, load_models

__all__ = ["Models", "load_models"]
