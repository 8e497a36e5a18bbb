"""What the page unpacks when it is asked for: one topic's answers, passages and judgments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nuggetjudge.data.answers.ranked import GRADED_DEPTH
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment

LONGEST_PASSAGE = 6000
"""Characters. Of a longer one the page holds the opening, and what surrounds each quote."""
_OPENING = 2000
_AROUND_A_QUOTE = 600
_SNIPPET = 300
_ON_THE_TIMELINE = ("process", "critic")
_CUT = "\n[…]\n"
_TEXTS = ("judge", "item", "status", "label", "rater", "claim", "evidence", "reason")
_RARE = ("position", "source", "axis", "mandatory", "probabilities", "flags")


class _Strings(dict[str | None, int]):
    """Gives each distinct text a number, so that it is stored once."""

    def __missing__(self, text: str | None) -> int:
        self[text] = number = len(self)
        return number


def topic_details(
    runs: Sequence[str], topics: Sequence[str], judgments: Sequence[Judgment], inputs: Inputs
) -> Iterator[dict[str, object]]:
    judged = defaultdict(list)
    for judgment in judgments:
        # The findings still list those without a verdict.
        if judgment.judge not in _ON_THE_TIMELINE or judgment.value is None:
            judged[judgment.run, judgment.topic].append(judgment)
    answers = {(answer.run, answer.topic): answer for answer in inputs.answers}
    for topic in topics:
        strings = _Strings()
        own = [
            _answer(
                answers.get((run, topic)) or Answer(run=run, topic=topic, skipped=True),
                judged[run, topic],
                judged[None, topic],
                inputs,
                strings,
            )
            for run in runs
        ]
        gold, grades = inputs.gold.get(topic), inputs.qrels.get(topic)
        yield {
            "answers": own,
            "columns": _TEXTS,
            "strings": list(strings),
            "vital": [n.id for n in inputs.nuggets.get(topic, ()) if n.importance == "vital"],
            "gold": gold.answer if gold else None,
            "relevant": sum(grade > 0 for grade in grades.values()) if grades else None,
        }


def _answer(
    answer: Answer,
    judgments: Sequence[Judgment],
    of_no_run: Sequence[Judgment],
    inputs: Inputs,
    strings: _Strings,
) -> dict[str, object]:
    top = (answer.ranking or ())[:GRADED_DEPTH]
    judgments = [*judgments, *(judgment for judgment in of_no_run if judgment.item in top)]
    sentences = answer.sentences or ()
    quotes = defaultdict(list)
    for judgment in judgments:
        if judgment.judge == "support" and judgment.evidence:
            quotes[judgment.item.partition(":")[2]].append(judgment.evidence)
    sources = []
    for docid in dict.fromkeys(citation.docid for citation in answer.citations):
        found = inputs.passage(answer, docid)
        title, text = (found[1].title, found[1].text) if found else ("", "")
        shown = _shortened(text, quotes[docid])
        texts = docid, inputs.url(answer, docid), title or answer.titles.get(docid, ""), shown
        sources.append([*(strings[own] for own in texts), shown != text])
    is_its_sentences = answer.text.strip() == " ".join(s.text for s in sentences).strip()
    return {
        "skipped": answer.skipped,
        "text": None if is_its_sentences else answer.text,
        "sentences": [
            [strings[s.text], *(strings[c.docid] for c in s.citations)] for s in sentences
        ],
        "repeated": [index for index, sentence in enumerate(sentences) if sentence.repeated],
        "ranking": None if answer.ranking is None else _ranking(answer, top, inputs),
        "sources": sources,
        "judgments": [_judgment(judgment, strings) for judgment in judgments],
    }


def _ranking(answer: Answer, top: Sequence[str], inputs: Inputs) -> dict[str, object]:
    grades, results = inputs.qrels.get(answer.topic, {}), []
    for docid in top:
        found = inputs.passage(answer, docid)
        title, text = (found[1].title, found[1].text) if found else ("", "")
        results.append([docid, grades.get(docid), title, cut(text, _SNIPPET)])
    return {"top": results, "length": len(answer.ranking or ())}


def cut(text: str, size: int) -> str:
    return text if len(text) <= size else f"{text[:size]}…"


def _judgment(judgment: Judgment, strings: _Strings) -> list[object]:
    fields = vars(judgment)
    rare = {name: fields[name] for name in _RARE if fields[name]}
    if judgment.probabilities:
        rare["probabilities"] = {k: round(p, 2) for k, p in judgment.probabilities.items()}
    return [judgment.value, judgment.weight, rare, *[strings[fields[name]] for name in _TEXTS]]


def _shortened(text: str, quotes: Sequence[str]) -> str:
    if len(text) <= LONGEST_PASSAGE:
        return text
    places = sorted((at, len(quote)) for quote in quotes if (at := text.find(quote)) >= 0)
    spans = [[0, _OPENING]]
    for at, size in places:
        start, end = at - _AROUND_A_QUOTE, at + size + _AROUND_A_QUOTE
        if start <= spans[-1][1]:
            spans[-1][1] = max(spans[-1][1], end)
        else:
            spans.append([start, end])
    kept = _CUT.join(text[start:end] for start, end in spans)
    return kept + _CUT.rstrip() if spans[-1][1] < len(text) else kept
