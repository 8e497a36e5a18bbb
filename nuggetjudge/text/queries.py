"""How search queries relate, by their words."""

from nuggetjudge.records.trajectory import Query, Relation
from nuggetjudge.text.likeness import term_set

_LONG = 4
"""From so many terms on, one more leaves a query the same, unless it is a number or a negation."""
_NEGATIONS = frozenset({"not", "no", "never", "without"})
_MOST_TERMS = 40


class QueryHistory:
    """Says of each new query how it stands to those before, in constant time."""

    def __init__(self) -> None:
        self._texts: set[str] = set()
        self._whole: set[frozenset[str]] = set()
        self._shortened: set[frozenset[str]] = set()
        self._last: frozenset[str] | None = None

    def describe(self, text: str) -> Query:
        terms = _terms(text)
        reworded = terms in self._whole or terms in self._shortened
        reworded = reworded or not self._whole.isdisjoint(_one_shorter(terms))
        return Query(
            text=text,
            repeat="exact" if _normal(text) in self._texts else "reworded" if reworded else None,
            relation=None if self._last is None else _relation(self._last, terms),
            shift=self._last is not None and self._last.isdisjoint(terms),
        )

    def add(self, text: str) -> Query:
        described, self._last = self.describe(text), _terms(text)
        self._texts.add(_normal(text))
        self._whole.add(self._last)
        self._shortened.update(_one_shorter(self._last))
        return described


def _normal(text: str) -> str:
    return " ".join(text.casefold().split())


def _terms(text: str) -> frozenset[str]:
    return term_set(text) or frozenset([_normal(text)])


def _one_shorter(terms: frozenset[str]) -> list[frozenset[str]]:
    if not _LONG < len(terms) <= _MOST_TERMS:
        return []
    return [terms - {term} for term in terms if not term[0].isdigit() and term not in _NEGATIONS]


def _relation(before: frozenset[str], after: frozenset[str]) -> Relation:
    if before == after:
        return "repetition"
    shared = len(before & after)
    if len(after) > len(before) and shared >= 0.75 * len(before):
        return "specialisation"
    if len(after) < len(before) and shared >= 0.75 * len(after):
        return "generalisation"
    return "exploration"
