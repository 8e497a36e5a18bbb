"""What a head weighs. The part of a name before the dot is its group."""

import math

from nuggetjudge.engines.local.reading import Reading

_CREDIBLE = 0.25
"""Where the model gives some support less chance than this, matching words count for less."""
_TERSE_WORDS, _LONG_WORDS = 7, 14
_OVERLAP = ("words.anywhere", "meaning.worst_word")
_DOUBTS = ("number.different", "number.lacking", "claim.keywords", "claim.reversed")


def _log_odds(chance: float) -> float:
    chance = min(max(chance, 1e-4), 1 - 1e-4)
    return math.log(chance / (1 - chance))


def features(reading: Reading, multilingual: bool) -> dict[str, float]:
    """A hedge or a denial repeats every word, so overlap must not outvote the model."""
    full, partial, _, _ = reading.chances
    credible = min((full + partial) / _CREDIBLE, 1)
    values = {
        "model.full": _log_odds(full),
        "model.some": _log_odds(full + partial),
        "model.credible": credible,
        "model.constant": 1.0,
    }
    values |= {name: credible * reading.overlap[name] for name in _OVERLAP}
    values |= {name: reading.overlap[name] for name in ("meaning.missing", "claim.length")}
    # People ask less of a nugget of a few words, and seldom call it partial unless it has parts.
    brevity = min(max((_LONG_WORDS - reading.words) / (_LONG_WORDS - _TERSE_WORDS), 0), 1)
    terse = 0 if reading.compound else brevity
    shared = dict(values)
    values |= {f"terse.{name}": terse * value for name, value in shared.items()}
    if multilingual:
        values |= {f"multilingual.{name}": value for name, value in shared.items()}
    values |= {name: reading.overlap[name] for name in _DOUBTS}
    return {name: round(value, 4) for name, value in values.items() if value}
