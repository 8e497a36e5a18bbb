"""What each sample is judged against: its own cells, or a file that all samples share."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nuggetjudge.benchmark.rules import fair_answer
from nuggetjudge.data.answers.prose import citable_ids, with_sentences
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.criteria import read_criteria
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.data.references.nuggets import read_nuggets
from nuggetjudge.data.references.passages import read_cited_passages
from nuggetjudge.integrations.samples import Sample
from nuggetjudge.judges.base import Judge
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.errors import InputError, Unspoken, Warnings
from nuggetjudge.records.inputs import Answer, Inputs

Fields = dict[str, Any]
"""Some of those of `Inputs`. The first holds the references, by topic."""


class References:
    def __init__(
        self,
        sources: Mapping[str, Source | None],
        limits: Limits | None,
        judges: Sequence[Judge],
        cache_root: Path,
    ) -> None:
        """`sources` has each kind that is needed, with None where the samples bring it."""
        self._kinds, self._limits, self._root = list(sources), limits, cache_root
        self._judges = judges
        self._collection = sources.get("passages")
        self._shared = {
            kind: self._read(kind, source, Warnings())
            for kind, source in sources.items()
            if source is not None and kind != "passages"
        }

    def inputs(self, samples: Sequence[Sample]) -> list[Inputs]:
        answers = [sample.answer(Unspoken()) for sample in samples]
        shared = dict(self._shared)
        if self._collection is not None:
            shared["passages"] = _cited(self._collection, answers)
        return [self._one(*pair, shared) for pair in zip(samples, answers, strict=True)]

    def _one(self, sample: Sample, answer: Answer, shared: Mapping[str, Fields]) -> Inputs:
        fields: Fields = {"passages": {}}
        topic, query = answer.topic, ""
        for kind in self._kinds:
            found = shared.get(kind) or self._own(kind, sample, answer)
            if kind != "passages" and topic not in next(iter(found.values())):
                fix = "Give the sample some, or the topic_id under which they stand"
                problem = f"there are none for the topic '{topic}'"
                raise InputError(problem, where=sample.row.where, field=kind, fix=fix)
            fields |= found
            query = query or found.get("queries", {}).get(topic, "")
        cited = fields["passages"].get(topic, {})
        answer = with_sentences(answer, cited, headings=self._limits is not None)
        fields["queries"] = {topic: query} if query else {}
        inputs = Inputs(answers=(answer,)).model_copy(update=fields)
        if self._limits is None:
            return inputs
        fair = fair_answer(answer, self._limits.max_words, self._judges)
        return inputs.model_copy(update={"answers": (fair,), "limits": self._limits})

    def _own(self, kind: str, sample: Sample, answer: Answer) -> Fields:
        cell, target = sample.cell(kind), sample.target
        if isinstance(target, Mapping) and target.get(kind) is not None:
            cell = target[kind]
        elif target is not None and kind == self._kinds[0] and kind != "passages":
            cell = target if cell is None or kind == "gold" else cell
        if cell is None:
            fix = f"Give each sample this column, or name another with columns={{'{kind}': NAME}}"
            raise sample.row.error(sample.names[kind][0], "missing", fix)
        try:
            records = sample.records(kind, cell)
            if kind == "passages":
                return _cited(records, [answer]) if records else {}
            return self._read(kind, records, Unspoken())
        except InputError as error:
            raise InputError(str(error), where=sample.row.where) from None

    def _read(self, kind: str, source: Source, warnings: Warnings) -> Fields:
        if kind == "gold":
            return {"gold": read_gold(source, self._root, warnings)}
        if kind == "nuggets":
            return dict(zip(("nuggets", "queries"), read_nuggets(source, warnings), strict=True))
        return dict(zip(("criteria", "queries"), read_criteria(source, warnings), strict=True))


def _cited(passages: Source, answers: Sequence[Answer]) -> Fields:
    cited: dict[str, set[str]] = defaultdict(set)
    for answer in answers:
        cited[answer.topic] |= citable_ids(answer)
    found, checksum = read_cited_passages(passages, cited, Unspoken())
    return {"passages": found, "passages_hash": checksum}
