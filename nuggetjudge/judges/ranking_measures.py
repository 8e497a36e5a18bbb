"""The measures of ir_measures, by name, for one ranked list at a time."""

import difflib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache
from subprocess import SubprocessError
from typing import Any

from nuggetjudge.records.errors import InputError, missing_extra

JUDGED = "Judged@10"
DEFAULT = ("nDCG@10", "RR", "AP", "P@10", "R@100", JUDGED)
_LARGEST = 10**6
_REFUSALS = (ValueError, TypeError, AssertionError, ArithmeticError, LookupError, SubprocessError)


def split_names(given: Sequence[str]) -> list[str]:
    """At spaces and commas, except within parentheses."""
    return re.findall(r"(?:\([^()]*\)|[^\s,])+", " ".join(given))


@cache
def canonical(given: tuple[str, ...]) -> tuple[str, ...]:
    """The names as ir_measures spells them."""
    names = (str(measure) for name in split_names(given) for measure in _parsed(name))
    return tuple(dict.fromkeys(names)) or DEFAULT


def cutoff(name: str) -> int | None:
    depth: int | None = _parsed(name)[0].params.get("cutoff")
    return depth


@cache
def _parsed(name: str) -> list[Any]:
    try:
        import ir_measures
    except ModuleNotFoundError as absent:
        raise missing_extra("retrieval", "scoring ranked lists on this platform") from absent

    def error(problem: str, fix: str) -> InputError:
        return InputError(problem, where="option --measures", fix=fix)

    try:
        try:
            measures: list[Any] = [ir_measures.parse_measure(name)]
        except NameError:
            measures = _of_trec_eval(name)
        for measure in measures:
            measure.validate_params()
    except (NameError, *_REFUSALS) as refusal:
        registry: dict[str, Any] = ir_measures.measures.registry
        known = {key.casefold(): measure for key, measure in registry.items()}
        family = re.split(r"[(@]", name)[0]
        if family in registry:
            fix = "Write it like P@10 or AP(rel=2)"
            raise error(f"'{name}' is no valid measure ({refusal})", fix) from None
        close = difflib.get_close_matches(family.casefold(), known, 1, 0.75)
        guess = f"Did you mean {known[close[0]].NAME}{name[len(family) :]}? " if close else ""
        fix = f"{guess}Use the names of ir_measures, such as {', '.join(DEFAULT)}"
        raise error(f"there is no measure '{name}'", fix) from None
    for measure in measures:
        # trec_eval's C code ends the process on these.
        if not all(0 < measure.params.get(key, 1) <= _LARGEST for key in ("cutoff", "rel")):
            raise error(f"'{name}' is out of range", f"Give a number from 1 to {_LARGEST:,}")
        if not all(0 <= gain <= _LARGEST for gain in measure.params.get("gains", {}).values()):
            raise error(f"'{name}' is out of range", f"Give gains from 0 to {_LARGEST:,}")
        if ir_measures.pyndeval.supports(measure):
            raise error(f"{name} needs grades by subtopic, which are not read", "Leave it out")
        try:
            ir_measures.evaluator([measure], {"1": {"d": 1}})
        except _REFUSALS as refusal:
            reason = " ".join(str(refusal).split())
            raise error(f"ir_measures cannot compute {name}", reason) from None
    return measures


def _of_trec_eval(name: str) -> list[Any]:
    import ir_measures

    # Its names for whole sets of measures would print what they lack, and go on without it.
    if name in ("official", "set", "all_trec", "prefs", "all_prefs", "qrels_jg", "prefs_off"):
        raise NameError(name)
    return list(ir_measures.parse_trec_measure(name))


@cache
def _groups(names: tuple[str, ...]) -> list[dict[Any, str]]:
    """In one call, ir_measures lets one measure's gains or `judged_only` leak into another."""
    groups: dict[str, dict[Any, str]] = defaultdict(dict)
    for name in names:
        (measure,) = _parsed(name)
        groups[name if measure.params.keys() - {"cutoff"} else ""][measure] = name
    return list(groups.values())


def evaluate(
    names: tuple[str, ...], ranking: Sequence[str], grades: Mapping[str, int]
) -> dict[str, float]:
    import ir_measures

    values = dict.fromkeys(names, 0.0)
    if not ranking:
        of_the_topic = {"NumQ": 1, "NumRel": sum(grade > 0 for grade in grades.values())}
        return {name: float(of_the_topic.get(name, 0)) for name in names}
    # Numbers for ids and scores without ties, so that every provider sees the same order.
    places = {docid: str(place) for place, docid in enumerate(ranking) if docid in grades}
    qrels = {places.get(d) or f"u{n}": grade for n, (d, grade) in enumerate(grades.items())}
    if max(qrels.values(), default=-1) < 0:  # trec_eval needs a grade that is not negative.
        qrels["none"] = 0
    for group in _groups(names):
        try:
            found = ir_measures.iter_calc(list(group), {"1": qrels}, {"1": _scores(len(ranking))})
            values |= {group[metric.measure]: float(metric.value) for metric in found}
        except _REFUSALS as refusal:
            problem = f"ir_measures cannot compute {', '.join(group.values())} on these qrels"
            raise InputError(f"{problem} ({refusal})", fix="Choose other --measures") from None
    return values


def _scores(size: int) -> dict[str, float]:
    return {str(place): float(size - place) for place in range(size)}
