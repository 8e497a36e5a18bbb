"""Numbers, amounts, dates and ranges in a text, and whether two of them say the same."""

from nuggetjudge.text.quantities.comparing import Agreement, Check, check, compare, restate
from nuggetjudge.text.quantities.quantity import Quantity
from nuggetjudge.text.quantities.reading import quantities

__all__ = ["Agreement", "Check", "Quantity", "check", "compare", "quantities", "restate"]
