"""The items behind a difference: what one run has and the other lacks."""

from collections.abc import Callable, Iterator, Sequence

from nuggetjudge.comparing.runs import ScoredRun
from nuggetjudge.records.comparison import Change
from nuggetjudge.records.display import Display
from nuggetjudge.records.judgment import Judgment

Items = dict[tuple[str, str], Judgment]
"""By topic, and by what is the same in both runs."""
_CITED_AT_ALL = 0.1
"""What a citation is worth before its credit, so that an unsupported one also counts as new."""


def changes(
    before: ScoredRun, after: ScoredRun, judges: Sequence[str]
) -> tuple[list[Change], list[Change]]:
    """Gained and lost, the weightiest first. What either run left unjudged is neither."""
    found = [weighed for judge in judges for weighed in _changes(before, after, judge)]
    found.sort(key=lambda weighed: weighed[0])
    return [c for _, gain, c in found if gain > 0], [c for _, gain, c in found if gain < 0]


def _changes(
    before: ScoredRun, after: ScoredRun, judge: str
) -> Iterator[tuple[tuple[bool, float, str], float, Change]]:
    """Each change after its place in the list and its gain."""
    display = before.scores.summary.judges[judge].display
    if (unit := _unit(display)) is None:
        return
    old, new = (_items(run, judge, display, unit) for run in (before, after))
    shared = before.topics_of(judge) & after.topics_of(judge)
    cited = unit == "citation"
    absent = "not cited" if cited else "not said"
    for topic, text in sorted(old | new) if cited else old | new:
        was, now = old.get((topic, text)), new.get((topic, text))
        latest = now or old[topic, text]
        if topic in shared and (gain := _gain(was, now, unit)):
            change = Change(
                kind=_KINDS.get(display.drawn_from or "", display.drawn_from or unit),
                judge=judge,
                topic=topic,
                item=text if cited else latest.item,
                text=f"{judge}: {latest.reason or text}" if unit == "answer" else text,
                before=(was.label or was.status) if was else absent,
                after=(now.label or now.status) if now else absent,
            )
            yield (cited, -abs(gain), topic), gain, change


def _unit(display: Display) -> str | None:
    """What an item is, or None if two runs' items cannot be matched."""
    if display.drawn_from:
        return "reference"
    return None if display.explains else _UNITS.get(display.layout)


_UNITS = {"list": "answer", "sentences": "sentence", "citations": "citation"}
_KINDS = {"gold": "gold part", "reference": "fact"}
_IDENTITY: dict[str, Callable[[Judgment], str | None]] = {
    "answer": lambda judgment: judgment.item,
    # By the text, since an id such as n3 can name another item in another folder.
    "reference": lambda judgment: judgment.claim,
    "sentence": lambda judgment: judgment.claim,
    "citation": lambda j: None if j.position is None else j.item.partition(":")[2],
}


def _items(run: ScoredRun, judge: str, display: Display, unit: str) -> Items:
    """A document that is cited several times counts by its best judgment."""
    hidden = display.hidden_labels
    judgments = [j for j in run.judgments if j.judge == judge and j.label not in hidden]
    if unit == "citation":
        judgments.sort(key=lambda j: -1 if j.value is None else j.value)
    return {(j.topic, text): j for j in judgments if (text := _IDENTITY[unit](j))}


def _gain(was: Judgment | None, now: Judgment | None, unit: str) -> float:
    if was and now:
        if was.value is None or now.value is None:
            return 0
        return (now.value - was.value) * (1 if unit == "citation" else now.weight)
    sign, credit = (1, now.value) if now else (-1, was.value if was else None)
    if unit == "citation":
        return sign * (_CITED_AT_ALL + (credit or 0))
    # Runs word their sentences differently, so only one that falls short is news.
    return sign * (credit - 1) if unit == "sentence" and credit is not None else 0
