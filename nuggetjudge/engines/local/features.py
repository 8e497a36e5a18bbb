"""What a head weighs. The part of a name before the dot is its group."""

import math

from nuggetjudge.engines.local.reading import Reading


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


def features(reading: Reading, multilingual: bool) -> dict[str, float]:
    full, partial, _, _ = reading.chances
    values = {"model.full": _log_odds(full), "model.some": _log_odds(full + partial)}
    return {name: round(value, 4) for name, value in values.items()}
