"""Whether a source bears out a claimed quantity, in whatever notation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

from nuggetjudge.text.quantities.quantity import Date, Quantity
from nuggetjudge.text.quantities.reading import quantities
from nuggetjudge.text.quantities.units import both_money, convert, same_unit

_ROUNDING, _APPROXIMATION, _FRACTION = Fraction(5, 100), Fraction(12, 100), Fraction(2, 100)
"""The largest relative errors: of a plain number, of one after "about", and of "a third"."""
_BOUND = Fraction(3, 2)
"""More than 60 is true of 6,000 too, but hardly speaks of it."""


class Agreement(IntEnum):
    """How a claimed quantity stands to a source's. Higher is closer."""

    UNRELATED = 0
    """They measure different things, such as a length and a date."""
    DIFFERENT = 1
    COMPATIBLE = 2
    """The claim is more exact than the source, or lies within its range."""
    ROUNDED = 3
    """The claim is less exact and true: a rounding, a near bound, the year of a date."""
    SAME = 4


@dataclass(frozen=True)
class Check:
    claimed: Quantity
    agreement: Agreement
    source: Quantity | None
    """The source's quantity that agrees best. None if all are unrelated."""

    @property
    def supported(self) -> bool:
        return self.agreement >= Agreement.ROUNDED


def compare(claim: Quantity, source: Quantity) -> Agreement:
    """Not symmetric: 61.8% bears out 62%, which does not bear out 61.8%."""
    if claim.ends and source.ends:
        return min(map(compare, claim.ends, source.ends))
    if claim.ends or source.ends:
        span, point = (claim, source) if claim.ends else (source, claim)
        closest = max(compare(point, end) for end in span.ends)
        if not closest or (closest == Agreement.DIFFERENT and not _is_within(point, span)):
            return closest
        is_decade = claim.ends and claim.text.endswith("s") and claim.ends[0].year
        return Agreement.ROUNDED if is_decade else Agreement.COMPATIBLE
    if claim.dates or source.dates:
        pairs = [(one, other) for one in _dates(claim) for other in _dates(source)]
        return max((_compare_dates(*pair) for pair in pairs), default=Agreement.UNRELATED)
    return _compare_amounts(claim, source)


def check(claimed: Sequence[Quantity], stated: Sequence[Quantity]) -> list[Check]:
    """Each claimed quantity against the closest of those that a source states.

    `DIFFERENT` means that the source has quantities of that kind, and none agrees. Whether they
    speak of the same thing is for the caller to judge.
    """
    points = [*stated, *(end for source in stated for end in source.ends)]
    checks = []
    for claim in claimed:
        best = max(points, key=lambda source: compare(claim, source), default=None)
        agreement = compare(claim, best) if best else Agreement.UNRELATED
        found = Check(claim, agreement, best if agreement else None)
        if claim.ends and not found.supported:  # "From 5 to 10" may be two separate statements.
            apart = min(end.agreement for end in check(claim.ends, stated))
            found = Check(claim, apart, None) if apart >= Agreement.ROUNDED else found
        checks.append(found)
    return checks


def restate(claim: str, stated: Sequence[Quantity], language: str = "en") -> str:
    """The claim, with each quantity that the source bears out written as the source writes it."""
    for found in reversed(check(quantities(claim, language), stated)):
        claimed, source = found.claimed, found.source
        if source and found.supported and _can_stand_for(source, claimed):
            claim = claim[: claimed.start] + source.text + claim[claimed.end :]
    return claim


def _can_stand_for(source: Quantity, claimed: Quantity) -> bool:
    """The rewritten claim must not lose a unit, or gain a day that it never gave."""
    return (
        bool(source.unit) == bool(claimed.unit) or (source.unit == "%" and not claimed.step)
    ) and (source.year, source.ordinal) == (claimed.year, claimed.ordinal)


def _dates(quantity: Quantity) -> tuple[Date, ...]:
    return ((int(quantity.value), None, None),) if quantity.year else quantity.dates


def _compare_dates(claim: Date, source: Date) -> Agreement:
    shared = [(one, other) for one, other in zip(claim, source, strict=True) if one and other]
    if not shared:
        return Agreement.UNRELATED
    if any(one != other for one, other in shared):
        return Agreement.DIFFERENT
    if claim == source:
        return Agreement.SAME
    return Agreement.ROUNDED if len(shared) == sum(map(bool, claim)) else Agreement.COMPATIBLE


def _is_within(point: Quantity, span: Quantity) -> bool:
    low, high = span.ends
    if point.dates or low.dates:
        first, day, last = ((_dates(q) or [(None, None, None)])[0] for q in (low, point, high))
        known = [(a, b, c) for a, b, c in zip(first, day, last, strict=True) if a and b and c]
        columns = list(zip(*known, strict=True))
        return bool(columns) and columns[0] <= columns[1] <= columns[2]
    value = _value_in(point, low.unit)
    return value is not None and low.value <= value <= high.value


def _value_in(quantity: Quantity, unit: str) -> Fraction | None:
    """A number without a unit may have any."""
    if "clock" in (unit, quantity.unit) and unit != quantity.unit:
        return None
    if not unit or not quantity.unit or same_unit(unit, quantity.unit):
        return quantity.value
    return convert(quantity.value, quantity.unit, unit)


def _compare_amounts(claim: Quantity, source: Quantity) -> Agreement:
    if {claim.unit, source.unit} == {"", "%"}:  # A share, such as a quarter or 0.25.
        claim, source = (
            replace(q, value=q.value * 100, step=q.step * 100, unit="%")
            if not q.unit and 0 < q.value < 1 and abs(other.value) >= 1
            else q
            for q, other in ((claim, source), (source, claim))
        )
    actual, claimed = _value_in(source, claim.unit), _value_in(claim, source.unit)
    if actual is None or claimed is None:
        shares = {claim.unit, source.unit} == {"%", "percentage_point"}
        related = shares or both_money(claim.unit, source.unit)
        return Agreement.DIFFERENT if related else Agreement.UNRELATED
    bounds = {claim.qualifier, source.qualifier} & {"more", "less"}
    if actual == claim.value:
        if claim.qualifier == source.qualifier or not bounds:
            return Agreement.SAME
        return Agreement.DIFFERENT if len(bounds) == 2 else Agreement.COMPATIBLE
    if bool(claim.unit) != bool(source.unit) or claim.year != source.year:
        alike = claim.qualifier and not (claim.year or source.year) and not claim.unit
        if not (alike and _covers(claim, actual, False)):
            near = abs(actual - claim.value) <= abs(actual) * _ROUNDING
            return Agreement.DIFFERENT if near and not source.unit else Agreement.UNRELATED
    converted = actual != source.value
    if _covers(claim, actual, converted) and bounds <= {claim.qualifier}:
        return Agreement.ROUNDED
    return Agreement.COMPATIBLE if _covers(source, claimed, converted) else Agreement.DIFFERENT


def _covers(stated: Quantity, actual: Fraction, converted: bool) -> bool:
    """Whether an honest writer who knew the actual value could have written this."""
    value, step, qualifier = stated.value, stated.step, stated.qualifier
    if stated.year or stated.ordinal or stated.unit == "clock":
        return False
    if qualifier in ("more", "less"):
        low, high = (value, actual) if qualifier == "more" else (actual, value)
        return low <= high and high - low <= min(abs(low), abs(high)) * (_BOUND - 1)
    if qualifier == "nearly" and abs(actual) > abs(value):
        return False
    error = abs(actual - value)
    if not step:
        return error <= abs(actual) * (_APPROXIMATION if qualifier else _FRACTION)
    coarse = step
    while value and value % (coarse * 10) == 0 and coarse >= 1:
        coarse *= 10
    if qualifier:
        step = coarse * 5 if value % (coarse * 5) == 0 and abs(value) > coarse * 10 else coarse
    elif (converted or coarse >= step * 1000) and abs(value) > coarse * 10:
        step = coarse  # The zeros of 7,300,000 only hold places. Those of 5,000 may be meant.
    return error <= step / 2 and error <= abs(actual) * (_APPROXIMATION if qualifier else _ROUNDING)
