import json
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

from typer import Option

from nuggetjudge.cli.flags import command
from nuggetjudge.options.reading import ReadOptions
from nuggetjudge.records.errors import InputError, Warnings, count

if TYPE_CHECKING:
    from nuggetjudge.records.inputs import Answer, Citation

_WHERE_GIVEN = {"query", "contexts", "reference", "turns", "columns"}


@command(ReadOptions)
def read(
    options: ReadOptions,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object an answer.")] = False,
) -> None:
    """Show how answers are read: each sentence with what it cites, the contexts, the reference."""
    from nuggetjudge.judges.inputs import read_inputs
    from nuggetjudge.report.terminal import show

    given = {name: getattr(options, name) for name in ("passages", "columns", "search_tools")}
    every, topic = read_inputs(options.runs, Warnings(), **given).answers, options.topic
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
    asked = {turn.start: turn.query for turn in answer.turns if turn.query and turn.text}
    for number, sentence in enumerate(answer.sentences or ()):
        if number in asked:
            lines += paragraph(_start_of(asked[number]), "  User: ")
        lines += paragraph(sentence.text, f"{number:>4}  ")
        lines += map(source, sentence.citations)
    if answer.unplaced:
        lines += ["      Cited by the answer as a whole:", *map(source, answer.unplaced)]
    for context in answer.contexts or ():
        lines += paragraph(f"{context.docid}: {_start_of(context.text)}", "  Context ")
    if answer.reference:
        lines += paragraph(_start_of(answer.reference), "  Reference: ")
    return [*lines, _totals([answer]), ""]


def _start_of(text: str) -> str:
    return shorten(text[:200], 70, placeholder="…")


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
        **answer.model_dump(mode="json", include=_WHERE_GIVEN, exclude_defaults=True),
    }
