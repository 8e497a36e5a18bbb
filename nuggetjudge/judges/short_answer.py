"""Short-answer measures, as HotpotQA, Search-R1 and BrowseComp-Plus define them."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from nuggetjudge.text.final_answer import marked_answer
from nuggetjudge.text.words import squad_normal_form

STRING_MEASURES = ("exact_match", "substring_match", "token_f1")
_BIN = 100
_VERDICT_WORDS = ("yes", "no", "noanswer")


def string_scores(response: str, aliases: Sequence[str]) -> dict[str, float]:
    """The best over the aliases, on the marked answer if there is one."""
    answer = marked_answer(response) or response
    scores = [_against(answer, alias) for alias in aliases if response] or [(0, 0, 0)]
    return {name: float(max(s[n] for s in scores)) for n, name in enumerate(STRING_MEASURES)}


def _against(answer: str, alias: str) -> tuple[float, float, float]:
    if gold := squad_normal_form(alias):
        given = squad_normal_form(answer)
        return given == gold, gold in given, _token_f1(given, gold)
    # Of the gold "A" or "+" the normal form leaves nothing, which every text would contain.
    gold, said = alias.strip(), [word.strip(".,;:\"'()*") for word in answer.split()]
    same = [word.casefold() for word in said] == [gold.casefold()]
    return same, same or gold in said, float(same) or 2 * (gold in said) / (len(said) + 1)


def _token_f1(given: str, gold: str) -> float:
    if given != gold and (given in _VERDICT_WORDS or gold in _VERDICT_WORDS):
        return 0.0
    shared = (Counter(given.split()) & Counter(gold.split())).total()
    return 2 * shared / (len(given.split()) + len(gold.split())) if shared else 0.0


def calibration_error(stated: Sequence[tuple[float, float]], last_bin: bool = True) -> float:
    """From (confidence, correct) pairs, in bins of 100 of which the last takes the remainder."""
    ordered = sorted(stated, key=lambda pair: pair[0])
    starts = range(0, max(len(ordered) // _BIN, 1) * _BIN, _BIN)
    bins = [ordered[start : start + _BIN] for start in starts[:-1]]
    bins += [ordered[starts[-1] :]] if last_bin else []
    squares = (len(own) * fmean(sure - right for sure, right in own) ** 2 for own in bins)
    return math.sqrt(sum(squares) / len(ordered))
