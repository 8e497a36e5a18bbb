"""Weighted rubrics: TREC RAG 2026's, ResearchRubrics', RAGDoll's, DeepResearch Bench's, a table."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from nuggetjudge.data.io.fields import ANY_TOPIC, Names, Row, Shape, unpacked
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.data.references.nuggets import drawn_from
from nuggetjudge.records.errors import Warnings, some
from nuggetjudge.records.inputs import Criterion

_LISTS: Names = ("criteria", "rubrics", "criterions", "rubric")
_TEXT: Names = ("text", "criterion", "criterion_text", "description")
_WEIGHT: Names = ("weight", "points")
_AXIS: Names = ("axis", "type", "dimension", "category")
_TIERS = {"mandatory": True, "optional": False, "true": True, "false": False}
_TIERS |= {"yes": True, "no": False, "1": True, "0": False}
_MANDATORY_FROM = 4
"""ResearchRubrics' files mark a mandatory criterion only by its weight."""
_SHAPE = Shape("criteria", (ANY_TOPIC, (*_TEXT, *_LISTS)), pairs=("qid", "criteria"))


def read_criteria(
    source: Source, warnings: Warnings
) -> tuple[dict[str, tuple[Criterion, ...]], dict[str, str]]:
    """Each topic's criteria, and the questions that came with them."""
    found: dict[str, dict[str, Criterion]] = defaultdict(dict)
    queries: dict[str, str] = {}
    for row in read_rows(source, _SHAPE, warnings):
        topic, query = row.topic_and_query()
        if query:
            queries.setdefault(topic, query)
        criteria = found[topic]
        listed = isinstance(unpacked(row.get(_LISTS)), list | Mapping)
        if listed and criteria:
            problem = f"topic {topic} already has a list of criteria"
            raise row.error(row.require(_LISTS), problem, "Keep one list for each topic")
        for entry, scale in _entries(row) if listed else [(_as_entry(row), 1.0)]:
            criterion = _criterion(entry, f"c{len(criteria)}", scale, row, warnings)
            if criteria.setdefault(criterion.id, criterion) is not criterion:
                raise entry.error("id", f"two criteria have the id {criterion.id}", "Rename one")
    if unmet := [t for t, cs in found.items() if not any(c.weight > 0 for c in cs.values())]:
        warnings.add(f"These topics have no criterion of positive weight to meet: {some(unmet)}.")
    return {topic: (*listed.values(),) for topic, listed in found.items() if listed}, queries


def _as_entry(row: Row) -> Row:
    """A table's row, where `id` may be the topic's."""
    values = {key: value for key, value in row.values.items() if key != row.topic_key()}
    if not row.key(_TEXT):
        values["text"] = row.values[row.require(_LISTS)]
    return Row(values, row.where)


def _entries(row: Row) -> Iterator[tuple[Row, float]]:
    """Each criterion, with the weight of its dimension."""
    listed = unpacked(row.get(_LISTS))
    if not isinstance(listed, Mapping):
        yield from ((entry, 1.0) for entry in row.children(_LISTS, text_as="text"))
        return
    weights = row.child(unpacked(row.get(("dimension_weight",))) or {}, "dimension_weight")
    for axis in listed:
        if (scale := weights.number((axis,))) is None and weights.values:
            raise weights.error(axis, "this dimension has no weight", "Add it")
        for entry in row.child(listed, row.require(_LISTS)).children((axis,), text_as="text"):
            with_axis = Row({"axis": axis, **entry.values}, entry.where, entry.path)
            yield with_axis, 1.0 if scale is None else scale


def _criterion(
    row: Row, default_id: str, scale: float, topic: Row, warnings: Warnings
) -> Criterion:
    key = row.require(_TEXT)
    if not (text := row.text(_TEXT)):
        raise row.error(key, "the criterion is empty", "Write it, or remove it")
    if (weight := row.number(_WEIGHT)) is None:
        weight = 1.0
        warnings.add("Criteria without a 'weight' have weight 1.")
    # Far larger or smaller ones would overflow when they are summed or divided.
    if weight and scale and not 1e-12 <= abs(weight * scale) <= 1e12:
        problem = f"the weight {weight:g} is out of range"
        raise row.error(
            row.key(_WEIGHT) or "weight", problem, "Scale the weights to lie between 1e-12 and 1e12"
        )
    tier: Names = ("tier", "mandatory")
    mandatory = row.get(tier) if isinstance(row.get(tier), bool) else row.choice(tier, _TIERS)
    if mandatory is None:
        mandatory = bool(topic.key(("rubrics",))) and abs(weight) >= _MANDATORY_FROM
    return Criterion(
        id=row.optional_id(("criterion_id", "id")) or default_id,
        text=": ".join(filter(None, [text, row.text(("explanation",))])),
        weight=weight * scale,
        axis=row.text(_AXIS),
        mandatory=mandatory,
        drawn_from=drawn_from(row),
    )
