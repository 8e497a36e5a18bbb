"""What the page unpacks when it is asked for: one topic's answers, passages and judgments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment

LONGEST_PASSAGE = 6000
"""Characters. Of a longer one the page holds the opening, and what surrounds each quote."""
_OPENING = 2000
_AROUND_A_QUOTE = 600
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
        judged[judgment.run, judgment.topic].append(judgment)
    answers = {(answer.run, answer.topic): answer for answer in inputs.answers}
    for topic in topics:
        strings = _Strings()
        own = [
            _answer(
                answers.get((run, topic)) or Answer(run=run, topic=topic, skipped=True),
                judged[run, topic],
                inputs,
                strings,
            )
            for run in runs
        ]
        gold = inputs.gold.get(topic)
        yield {
            "answers": own,
            "columns": _TEXTS,
            "strings": list(strings),
            "vital": [n.id for n in inputs.nuggets.get(topic, ()) if n.importance == "vital"],
            "gold": gold.answer if gold else None,
        }


def _answer(
    answer: Answer, judgments: Sequence[Judgment], inputs: Inputs, strings: _Strings
) -> dict[str, object]:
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
        "sources": sources,
        "judgments": [_judgment(judgment, strings) for judgment in judgments],
    }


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
