"""Choose worked examples for a rubric from the items on which its judge and people disagree."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import yaml

from nuggetjudge.calibration.labelled import Labelled
from nuggetjudge.calibration.thresholds import credit_levels, rank_of
from nuggetjudge.records.base import digest
from nuggetjudge.records.rubric import Example, Rubric
from nuggetjudge.text.excerpts import excerpt

HEADING = "# Written by `nuggetjudge fit --examples`."
_ADVICE = """# The examples are items that the model labelled otherwise than your people did.
# Read them: delete any whose label you doubt, and add a `reason` where it is not plain.
"""
_CHARACTERS = 1600
"""Of each text in an example, which every request then carries."""


def source_topics(topics: Iterable[str]) -> set[str]:
    """The third of the topics that may give examples. The rest measure the gain.

    They are drawn blind: taking those with the most errors would leave only easy ones to test on.
    """
    ordered = sorted(set(topics), key=digest)
    return set(ordered[: max(1, len(ordered) // 3)])


def choose_examples(items: Sequence[Labelled], rubric: Rubric, number: int) -> tuple[Example, ...]:
    """Each kind of disagreement in proportion to how often it occurs, from many topics."""
    kinds: dict[tuple[int, int], list[Labelled]] = defaultdict(list)
    for item in items:
        said = rank_of(rubric.credits[item.verdict.label], rubric)
        if said != (wanted := rank_of(item.credit, rubric)):
            kinds[said, wanted].append(item)
    sizes = {kind: len(members) for kind, members in kinds.items()}
    taken: Counter[object] = Counter()
    chosen: list[Labelled] = []
    while len(chosen) < number and any(kinds.values()):
        kind = max((k for k in sorted(kinds) if kinds[k]), key=lambda k: sizes[k] / (taken[k] + 1))
        # A text that fits whole is best: an excerpt may lack what the person went by.
        best = min(
            kinds[kind],
            key=lambda item: (
                taken[item.case.judgment.claim],
                taken[item.case.topic],
                len(item.case.text or ""),
                digest(item.key),
            ),
        )
        kinds[kind].remove(best)
        taken.update([kind, best.case.topic, best.case.judgment.claim])
        chosen.append(best)
    return tuple(_example(item, rubric) for item in sorted(chosen, key=lambda i: digest(i.key)))


def _example(item: Labelled, rubric: Rubric) -> Example:
    case, credit = item.case, credit_levels(rubric)[rank_of(item.credit, rubric)]
    claim, text = case.asked or case.judgment.claim or "", case.text or ""
    if rubric.unit == "answer" and not rubric.relation:
        claim, text = text, ""  # All of it is judged, so none can be left out.
    sought = f"{claim} {item.verdict.evidence or ''}"
    shown = {n: excerpt(t, sought, _CHARACTERS) for n, t in case.material if n in rubric.shows}
    return Example(
        item=claim,
        label=next(name for name, value in rubric.credits.items() if value == credit),
        text=excerpt(text, sought, _CHARACTERS),
        question=case.query,
        topic=case.topic,
        **shown,
    )


class _Readable(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        style = "|" if "\n" in data else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Readable.add_representer(str, _Readable.represent_str)


def rubric_file(rubric: Rubric) -> str:
    fields: dict[str, object] = {"format_version": rubric.format_version}
    fields |= rubric.model_dump(mode="json", exclude_defaults=True)
    fields["examples"] = fields.pop("examples", [])
    body = yaml.dump(fields, Dumper=_Readable, sort_keys=False, allow_unicode=True, width=100)
    return f"{HEADING}\n{_ADVICE}{body}"
