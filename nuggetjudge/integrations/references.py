"""What each sample is judged against: its own cells, or a file that all samples share."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from nuggetjudge.benchmark.rules import fair_answer
from nuggetjudge.data.answers.prose import citable_ids, with_sentences
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.criteria import read_criteria
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.data.references.nuggets import read_nuggets
from nuggetjudge.data.references.passages import identified_passages, read_cited_passages
from nuggetjudge.integrations.samples import Sample
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.inputs import analysed
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.errors import InputError, Unspoken, Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.spool import Spool
from nuggetjudge.text.urls import is_url, page_of

KINDS = ("gold", "nuggets", "rubric", "passages")
"""The options that give references. A harness's target stands for the first that is needed."""
Fields = dict[str, Any]
"""Some of those of `Inputs`. The first holds the references, by topic."""


class References:
    def __init__(
        self,
        sources: Mapping[str, Source | None],
        needed: Collection[str | None],
        limits: Limits | None,
        judges: Sequence[Judge],
        cache_root: Path,
    ) -> None:
        """`sources` has None for a kind that samples may bring, and must if it is `needed`."""
        self._kinds, self._needed = list(sources), needed
        self._limits, self._judges, self._root = limits, judges, cache_root
        passages = sources.get("passages")
        self._index = None if passages is None else _PassageIndex(passages, cache_root)
        self._shared = {
            kind: self._read(kind, source, Warnings())
            for kind, source in sources.items()
            if source is not None and kind != "passages"
        }
        self._topic_by_question = {
            question: topic
            for fields in self._shared.values()
            for topic, question in _questions(fields).items()
        }

    def inputs(self, sample: Sample, search_tools: Sequence[str], warnings: Warnings) -> Inputs:
        answer = sample.answer(warnings, search_tools, None if self._kinds else sample.target)
        if not sample.has_topic and (topic := self._topic_by_question.get(answer.query)):
            answer = answer.model_copy(update={"topic": topic})
        fields: Fields = {"passages": {}}
        topic, query = answer.topic, ""
        for kind in self._kinds:
            found = self._of_kind(kind, sample, answer)
            fields |= found
            query = query or found.get("queries", {}).get(topic, "")
        fields["queries"] = {topic: query} if query else {}
        answer = analysed(answer, query or answer.query, fields.get("nuggets", {}).get(topic, ()))
        cited = fields["passages"].get(topic, {})
        answer = with_sentences(answer, cited, headings=self._limits is not None)
        if self._limits:
            # These come from the data set, which is trusted, and not from the judged system.
            given = {name: getattr(answer, name) for name in ("query", "contexts", "reference")}
            fair = fair_answer(answer, self._limits.max_words, self._judges)
            answer, fields["limits"] = fair.model_copy(update=given), self._limits
        return Inputs(answers=(answer,)).model_copy(update=fields)

    def _of_kind(self, kind: str, sample: Sample, answer: Answer) -> Fields:
        if kind == "passages":
            return self._index.cited_by(answer) if self._index else self._own(kind, sample, answer)
        found = self._shared.get(kind) or self._own(kind, sample, answer)
        if found and answer.topic not in next(iter(found.values())):
            fix = "Give the sample some, or the topic_id under which they stand"
            problem = f"there are none for the topic '{answer.topic}'"
            raise InputError(problem, where=sample.row.where, field=kind, fix=fix)
        return found

    def _own(self, kind: str, sample: Sample, answer: Answer) -> Fields:
        cell, target = sample.cell(kind), sample.target
        if isinstance(target, Mapping) and target.get(kind) is not None:
            cell = target[kind]
        elif target is not None and kind == self._kinds[0] and kind != "passages":
            cell = target if cell is None or kind == "gold" else cell
        if cell is None:
            if kind not in self._needed or (kind == "passages" and answer.passages):
                return {}
            fix = f"Give each sample this column, or name another with columns={{'{kind}': NAME}}"
            raise sample.row.error(sample.names[kind][0], "missing", fix)
        try:
            records = sample.records(kind, cell, answer.topic)
            if kind == "passages":
                return _cited(records, answer.topic, citable_ids(answer)) if records else {}
            return self._read(kind, records, Unspoken())
        except InputError as error:
            raise InputError(str(error), where=sample.row.where) from None

    def _read(self, kind: str, source: Source, warnings: Warnings) -> Fields:
        if kind == "gold":
            return {"gold": read_gold(source, self._root, warnings)}
        if kind == "nuggets":
            return dict(zip(("nuggets", "queries"), read_nuggets(source, warnings), strict=True))
        return dict(zip(("criteria", "queries"), read_criteria(source, warnings), strict=True))


class _PassageIndex:
    """A collection that is read once. A large one waits on disk."""

    def __init__(self, source: Source, cache_root: Path) -> None:
        self._rows, self._places = Spool[dict[str, Any]](), defaultdict[str, list[int]](list)
        for place, found in enumerate(identified_passages(source, Warnings(), cache_root)):
            passage = found.passage
            fields = passage.model_dump(include={"docid", "text", "title", "url"})
            self._rows.append(fields | {"topic_id": found.topic})
            for key in {_document(name) for name in (passage.docid, passage.url) if name}:
                self._places[key].append(place)
        self._hash = read_cited_passages(iter(self._rows), {}, Unspoken())[1]

    def cited_by(self, answer: Answer) -> Fields:
        ids = citable_ids(answer)
        places = {place for docid in ids for place in self._places.get(_document(docid), ())}
        rows = [self._rows[place] for place in sorted(places)]
        return (_cited(rows, answer.topic, ids) if rows else {}) | {"passages_hash": self._hash}


def _document(name: str) -> str:
    """The same for a passage and for every citation that could mean it."""
    if is_url(name):
        return page_of(name)
    return re.split(r"[/\\]", name.rsplit("#", 1)[0].casefold().replace("%20", " "))[-1]


def _cited(passages: Source, topic: str, ids: set[str]) -> Fields:
    found, checksum = read_cited_passages(passages, {topic: ids}, Unspoken())
    return {"passages": found, "passages_hash": checksum}


def _questions(fields: Fields) -> dict[str, str]:
    return fields.get("queries") or {t: gold.question for t, gold in fields.get("gold", {}).items()}
