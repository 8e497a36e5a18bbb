"""Gold answers: DeepSearchQA's table, or any with a question and an answer."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from nuggetjudge.data.datasets.sets import obtain
from nuggetjudge.data.io.fields import QUERY, TOPIC, Names, Row, Shape, unpacked
from nuggetjudge.data.io.rows import Source, read_rows
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Gold

_ALIASES: Names = ("golden_answers", "gold_answers", "answers", "aliases", "answer_aliases")
_ANSWER: Names = ("gold", "gold_answer", "golden_answer", "ground_truth", "answer", *_ALIASES)
_ID: Names = (*TOPIC, "id")
_SHAPE = Shape("gold answers", (_ANSWER,), pairs=("id", "answer"))
_TYPES = {
    "single_answer": "Single Answer",
    "single": "Single Answer",
    "set_answer": "Set Answer",
    "set": "Set Answer",
    "unanswerable": "Unanswerable",
}
_NAMED = {"deepsearchqa": "DSQA-full.csv"}


def gold_file(name: str | Path, cache_root: Path, warnings: Warnings) -> Path:
    if str(name) in _NAMED and not Path(name).is_file():
        return obtain(str(name), cache_root, warnings) / _NAMED[str(name)]
    return Path(name)


def read_gold(source: Source, cache_root: Path, warnings: Warnings) -> dict[str, Gold]:
    if isinstance(source, str | Path):
        source = gold_file(source, cache_root, warnings)
    gold: dict[str, Gold] = {}
    for number, row in enumerate(read_rows(source, _SHAPE, warnings)):
        topic = row.topic_and_query()[0] if row.key(_ID) else str(number)
        if topic in gold:
            raise row.error(
                row.key(_ID) or "id", f"the id {topic} stands twice", "Give each its own"
            )
        gold[topic] = _parse(row)
    return gold


def _parse(row: Row) -> Gold:
    key = row.require(_ANSWER)
    kind = row.choice(("answer_type",), _TYPES) or ""
    listed = isinstance(unpacked(row.values[key]), list)
    given = _texts(row, key, row.values[key])
    if not given:
        fix = "Where nothing qualifies write None, which pandas drops unless keep_default_na=False"
        raise row.error(key, "the gold answer is empty", fix)
    parts = tuple(filter(None, (_texts(row, "parts", part) for part in row.entries(("parts",)))))
    others = row.key(_ALIASES[3:])
    aliased = kind != "Set Answer" and not parts and (listed or bool(others))
    if aliased:
        more = _texts(row, others, row.values[others]) if others else ()
        parts = (tuple(dict.fromkeys(given + more)),)
    elif listed and not parts:
        parts = tuple((text,) for text in dict.fromkeys(given))
    return Gold(
        question=row.text(QUERY[:-1]),
        answer=given[0] if aliased else ", ".join(given),
        parts=parts,
        aliased=aliased,
        answer_type=kind,
        problem_category=row.text(("problem_category", "category")),
    )


def _texts(row: Row, name: str, value: object) -> tuple[str, ...]:
    entries = unpacked(value)
    entries = entries if isinstance(entries, list) else [value]
    spelt = (str(e) if isinstance(e, bool) else row.as_text(e, name) for e in entries)
    return tuple(filter(None, spelt))


class QuestionJoin:
    """Gives an answer without an id the id of its question."""

    def __init__(self, gold: Mapping[str, Gold], warnings: Warnings) -> None:
        self._gold, self._warnings = gold, warnings
        self._topics = defaultdict(list)
        for topic, entry in gold.items():
            self._topics[_plain(entry.question)].append(topic)
        self._asked: Counter[tuple[str, str]] = Counter()

    def topic(self, row: Row, run: str) -> str:
        key = row.require(QUERY)
        question = _plain(row.text(QUERY))
        if not question or question not in self._topics:
            problem = "there is no id, and the gold has no such question"
            raise row.error(
                key, problem, "Give the answer a topic_id, or copy the question exactly"
            )
        topics = self._topics[question]
        if len(topics) > 1:
            self._warnings.add("A question repeats in the gold, so its answers join in file order.")
        turn = self._asked[run, question]
        self._asked[run, question] += 1
        return topics[min(turn, len(topics) - 1)]

    def check(self, questions: Mapping[tuple[str, str], str]) -> None:
        """Ids that are off by one would grade every answer against its neighbour's gold."""
        crossed = [
            topic
            for (_, topic), question in questions.items()
            if question
            and topic in self._gold
            and topic not in self._topics.get(_plain(question), [topic])
        ]
        if crossed:
            self._warnings.add(
                f"{count(len(crossed), 'answer')} joined by id, although the question is that of "
                f"another gold row: {some(crossed)}. Gold rows without an id count from 0."
            )


def _plain(question: str) -> str:
    return " ".join(question.casefold().split())
