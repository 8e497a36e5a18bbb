"""Transitional: to be removed."""

from typing import Any

ScoreOptions = Any
