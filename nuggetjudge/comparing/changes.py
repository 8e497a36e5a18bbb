"""The items behind a difference: what one run has and the other lacks."""

from collections.abc import Sequence

from nuggetjudge.comparing.sides import Side
from nuggetjudge.records.comparison import Change
from nuggetjudge.records.judgment import Judgment

_KINDS = {"nuggets": "nugget", "criteria": "criterion", "set_answer": "gold part"}
_UNCITED = "not cited"


def changes(before: Side, after: Side, judges: Sequence[str]) -> tuple[list[Change], list[Change]]:
    """Gained and lost, the weightiest first. What either side left unjudged is neither."""
    found = _items(before, after, judges)
    if "support" in judges:
        found += _citations(before, after)
    found.sort(key=lambda pair: (pair[1].kind == "citation", -abs(pair[0]), pair[1].topic))
    return [c for gain, c in found if gain > 0], [c for gain, c in found if gain < 0]


def _items(before: Side, after: Side, judges: Sequence[str]) -> list[tuple[float, Change]]:
    # By the text, since an id such as n3 can name another nugget in another folder.
    old, new = (
        {
            (j.judge, j.topic, j.claim): j
            for j in side.judgments
            if j.judge in _KINDS and j.judge in judges and j.claim and j.label != "extra"
        }
        for side in (before, after)
    )
    found = []
    for key in (key for key in old if key in new):
        was, now = old[key], new[key]
        if was.value is not None and now.value is not None:
            change = Change(
                kind=_KINDS[now.judge],
                topic=now.topic,
                item=now.item,
                text=now.claim or "",
                before=was.label or "",
                after=now.label or "",
            )
            found.append(((now.value - was.value) * now.weight, change))
    return found


def _citations(before: Side, after: Side) -> list[tuple[float, Change]]:
    """A document is gained if it is newly cited, or supports a sentence better than it did."""
    old, new = _best_by_document(before), _best_by_document(after)
    shared = {*before.scores.summary.judges["support"].topics}
    shared &= {*after.scores.summary.judges["support"].topics}
    found = []
    for topic, docid in sorted(key for key in old | new if key[0] in shared):
        was, now = old.get((topic, docid)), new.get((topic, docid))
        if was and now:
            gain = 0 if was.value is None or now.value is None else now.value - was.value
        else:
            gain = (1 if now else -1) * (0.1 + sum(j.value or 0 for j in (was, now) if j))
        change = Change(
            kind="citation",
            topic=topic,
            item=docid,
            text=docid,
            before=(was.label or was.status) if was else _UNCITED,
            after=(now.label or now.status) if now else _UNCITED,
        )
        found.append((gain, change))
    return found


def _best_by_document(side: Side) -> dict[tuple[str, str], Judgment]:
    cited = [j for j in side.judgments if j.judge == "support" and j.position is not None]
    cited.sort(key=lambda j: -1 if j.value is None else j.value)
    return {(j.topic, j.item.partition(":")[2]): j for j in cited}
