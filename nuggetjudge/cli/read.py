import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from nuggetjudge.records.errors import InputError, Warnings, count

if TYPE_CHECKING:
    from nuggetjudge.records.inputs import Answer, Citation


def read(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Run files, or folders of them.")],
    topic: Annotated[str | None, Option(metavar="ID", help="Show only this topic.")] = None,
    passages: Annotated[
        Path | None, Option(metavar="FILE", help="Passages, whose ids a marker may name.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="One JSON object an answer.")] = False,
) -> None:
    """Show how answers are read: each sentence with what it cites."""
    from nuggetjudge.judges.inputs import read_inputs
    from nuggetjudge.report.terminal import show

    every = read_inputs(runs, Warnings(), passages=passages).answers
    answers = [answer for answer in every if topic in (None, answer.topic)]
    if not answers and topic is not None:
        some = ", ".join(list(dict.fromkeys(answer.topic for answer in every))[:5])
        raise InputError(f"no answer has the topic {topic!r}", fix=f"Name one such as {some}")
    for answer in answers:
        show(*([json.dumps(_as_json(answer))] if as_json else _lines(answer)))
    if len(answers) > 1 and not as_json:
        show(f"{count(len(answers), 'answer')}: {_totals(answers)}")


def _lines(answer: "Answer") -> list[str]:
    from nuggetjudge.report.terminal import paragraph

    def source(citation: "Citation") -> str:
        if citation.dangling:
            return f"      !! {citation.docid} has no source"
        title = answer.titles.get(citation.docid, citation.docid)
        return f"      -> {citation.docid}" + (f"  ({title})" if title != citation.docid else "")

    lines = [f"run {answer.run}, topic {answer.topic}"]
    for number, sentence in enumerate(answer.sentences or ()):
        lines += paragraph(sentence.text, f"{number:>4}  ")
        lines += map(source, sentence.citations)
    if answer.unplaced:
        lines += ["      Cited by the answer as a whole:", *map(source, answer.unplaced)]
    return [*lines, _totals([answer]), ""]


def _totals(answers: list["Answer"]) -> str:
    sentences = [sentence for answer in answers for sentence in answer.sentences or ()]
    citations = [citation for answer in answers for citation in answer.citations]
    uncited = sum(not sentence.citations for sentence in sentences)
    sources = {citation.docid for citation in citations if not citation.dangling}
    return (
        f"{count(len(sentences), 'sentence')}, {uncited:,} uncited; "
        f"{count(len(citations), 'citation')} of {count(len(sources), 'source')}, "
        f"{sum(citation.dangling for citation in citations):,} with no source"
    )


def _as_json(answer: "Answer") -> dict[str, object]:
    def sources(citations: tuple["Citation", ...]) -> list[dict[str, object]]:
        return [
            {"docid": c.docid, "dangling": c.dangling, "title": answer.titles.get(c.docid)}
            for c in citations
        ]

    return {
        "format_version": 1,
        "run": answer.run,
        "topic": answer.topic,
        "sentences": [
            {"text": sentence.text, "citations": sources(sentence.citations)}
            for sentence in answer.sentences or ()
        ],
        "unplaced": sources(answer.unplaced),
    }
