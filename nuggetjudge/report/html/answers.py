"""What the page unpacks when it is asked for: one topic's answers, passages and judgments."""

from collections.abc import Iterable, Sequence

from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment
from nuggetjudge.report.html.timelines import cut, timeline
from nuggetjudge.results.scores import Scores

LONGEST_PASSAGE = 6000
"""Characters. Of a longer one the page holds the opening, and what surrounds each quote."""
_OPENING = 2000
_AROUND_A_QUOTE = 600
_SNIPPET = 300
_TOOL_OUTPUT = 1500
_CUT = "\n[…]\n"
_TEXTS = ("judge", "item", "status", "label", "rater", "claim", "evidence", "reason")
_RARE = ("position", "source", "axis", "mandatory", "flags", "unsupported")


class _Strings(dict[str | None, int]):
    """Gives each distinct text a number, so that it is stored once."""

    def __missing__(self, text: str | None) -> int:
        self[text] = number = len(self)
        return number


def question_of(topic: str, inputs: Inputs) -> str:
    """As the references word it. Otherwise it is the answers' own."""
    gold = inputs.gold.get(topic)
    return inputs.queries.get(topic) or (gold.question if gold else "")


def topic_details(
    scores: Scores, runs: Sequence[str], topic: str, brief: bool
) -> dict[str, object]:
    """With `brief`, timelines go without the text of their results."""
    inputs, strings, answers = scores.inputs, _Strings(), []
    question = question_of(topic, inputs)
    layouts = {name: judge.display.layout for name, judge in scores.summary.judges.items()}
    for run in runs:
        answer, judged = scores.judged(run, topic)
        question = question or (answer.turns[0].query if answer.turns else answer.query)
        judgments = [
            judgment
            for name, listed in judged.items()
            for judgment in listed
            # The findings list all that have no verdict.
            if layouts[name] != "none" or judgment.value is None
        ]
        packed = _answer(answer, judgments, inputs, strings)
        answers.append(packed | ({"log": log} if (log := timeline(answer, inputs, brief)) else {}))
    gold, grades = inputs.gold.get(topic), inputs.qrels.get(topic)
    return {
        "question": question,
        "answers": answers,
        "fields": _TEXTS,
        "strings": list(strings),
        "vital": [n.id for n in inputs.nuggets.get(topic, ()) if n.importance == "vital"],
        "gold": gold.answer if gold else None,
        "relevant": sum(grade > 0 for grade in grades.values()) if grades else None,
    }


def _answer(
    answer: Answer, judgments: Sequence[Judgment], inputs: Inputs, strings: _Strings
) -> dict[str, object]:
    sentences = answer.sentences or ()
    quotes = [judgment.evidence for judgment in judgments if judgment.evidence]

    def passage(docid: str, url: str, title: str, text: str) -> list[object]:
        shown = _shortened(text, quotes)
        return [*(strings[part] for part in (docid, url, title, shown)), shown != text]

    def source(docid: str) -> list[object]:
        title, text = _title_and_text(answer, docid, inputs)
        return passage(
            docid, inputs.url(answer, docid), title or answer.titles.get(docid, ""), text
        )

    where_present = {
        "skipped": answer.skipped,
        "sentences": [
            [strings[s.text], *(strings[c.docid] for c in s.citations)] for s in sentences
        ],
        "repeated": [index for index, sentence in enumerate(sentences) if sentence.repeated],
        "turns": [turn.model_dump(include={"query", "text", "start"}) for turn in answer.turns],
        "columns": answer.columns,
        "sources": [source(docid) for docid in dict.fromkeys(c.docid for c in answer.citations)],
        "judgments": [_judgment(judgment, strings) for judgment in judgments],
    }
    packed: dict[str, object] = {name: value for name, value in where_present.items() if value}
    if answer.text.strip() != " ".join(sentence.text for sentence in sentences).strip():
        packed["text"] = answer.text
    if answer.reference:
        packed["reference"] = strings[answer.reference]
    if answer.contexts is not None:
        packed["contexts"] = [passage(c.docid, c.url, c.title, c.text) for c in answer.contexts]
    if answer.ranking is not None:
        packed["ranking"] = _ranking(answer, answer.ranking, inputs)
    return packed


def _title_and_text(answer: Answer, docid: str, inputs: Inputs) -> tuple[str, str]:
    found = inputs.passage(answer, docid)
    return (found[1].title, found[1].text) if found else ("", "")


def _ranking(answer: Answer, ranking: Sequence[str], inputs: Inputs) -> dict[str, object]:
    grades, results = inputs.qrels.get(answer.topic, {}), []
    for docid in ranking[:GRADED_DEPTH]:
        title, text = _title_and_text(answer, docid, inputs)
        results.append([docid, grades.get(docid), title, cut(text, _SNIPPET)])
    return {"top": results, "length": len(ranking)}


def _judgment(judgment: Judgment, strings: _Strings) -> list[object]:
    fields = vars(judgment)
    rare = {name: fields[name] for name in _RARE if fields[name]}
    if judgment.probabilities:
        rare["probabilities"] = {k: round(p, 2) for k, p in judgment.probabilities.items()}
    if judgment.votes:
        rare["votes"] = [vote.model_dump() for vote in judgment.votes]
    if judgment.steps:
        rare["steps"] = [
            step.model_dump() | {"output": cut(step.output, _TOOL_OUTPUT)}
            for step in judgment.steps
        ]
    return [judgment.value, judgment.weight, rare, *[strings[fields[name]] for name in _TEXTS]]


def _shortened(text: str, quotes: Iterable[str]) -> str:
    if len(text) <= LONGEST_PASSAGE:
        return text
    # A quote of several lines may come from several places.
    lines = {line for quote in quotes for line in (quote, *quote.splitlines()) if line.strip()}
    places = sorted((at, len(line)) for line in lines if (at := text.find(line)) >= 0)
    spans = [[0, _OPENING]]
    for at, size in places:
        start, end = at - _AROUND_A_QUOTE, at + size + _AROUND_A_QUOTE
        if start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    kept = _CUT.join(text[start:end] for start, end in spans)
    return kept + _CUT.rstrip() if spans[-1][1] < len(text) else kept
