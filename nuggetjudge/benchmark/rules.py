"""What a benchmark does to answers, so that gaming the judge does not pay."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from nuggetjudge.benchmark.copying import with_copied_shares
from nuggetjudge.data.io.rows import Source
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Answer, Citation, Inputs, Sentence
from nuggetjudge.records.spool import Spool
from nuggetjudge.text.words import length, words

_LONGEST_WORD = 12
"""Characters, on average over a sentence."""
_LABELS = 20
"""Words of headings and labels that even the shortest answer may have."""
_ADDRESS = re.compile(r"https?://\S+")


def made_fair(
    inputs: Inputs,
    benchmark: Benchmark,
    judges: Collection[Judge],
    passages: Source | None,
    warnings: Warnings,
) -> Inputs:
    limit = benchmark.limits.max_words
    if limit and (cut := [a.run for a in inputs.answers if size(a, judges) > limit]):
        warnings.add(f"{count(len(cut), 'answer')} cut to {limit:,} words, of {some(cut)}.")
    found, added = survey(inputs), [j.name for j in judges if j.code_hash or j.installed]
    if added and (found.contexts or found.reference):
        warnings.add(
            f"{some(added)}: a benchmark removes the contexts and references in a run's own file, "
            "so a judge that reads them finds none."
        )
    answers = Spool(fair_answer(answer, limit, judges) for answer in inputs.answers)
    if passages is not None:
        answers = Spool(with_copied_shares(answers, passages, warnings, benchmark.format_version))
    update = {
        "answers": answers.settled(),
        "topics": tuple(sorted({*benchmark.topics})),
        "limits": benchmark.limits,
        "nuggets": inputs.nuggets if "nuggets" in benchmark.references else {},
    }
    return inputs.model_copy(update=update)


def size(answer: Answer, judges: Collection[Judge]) -> int:
    """The `max_words` that leaves all that these judges read of it."""
    in_sentences = sum(_length(sentence.text) for sentence in answer.sentences or ())
    return max(in_sentences, _length(answer.text) if any(j.reads_layout for j in judges) else 0)


def _length(text: str) -> int:
    """Words that are run together, or joined by invisible characters, still count."""
    return max(length(text), len("".join(text.split())) // _LONGEST_WORD)


def fair_answer(answer: Answer, limit: int | None, judges: Collection[Judge]) -> Answer:
    """Without the evidence, titles and labels that it brought, and within the length limit."""
    sentences, seen, left = [], set(), limit
    for sentence in answer.sentences or ():
        text = _shortened(sentence.text, left)
        if sentence.text and not text:
            break
        left = None if left is None else left - _length(text)
        said = tuple(word for word in words(text) if word not in ("a", "an", "the"))
        # A source earns no credibility through a sentence that support does not check.
        citations = _ids_only(sentence.citations) if said and said not in seen else ()
        sentences.append(Sentence(text=text, citations=citations, repeated=said in seen))
        seen.add(said)
    # Only what is checked for support can earn a nugget: not code, titles or a source list.
    body, text = _said(sentences), _shortened(answer.text, limit)
    if any(judge.reads_layout for judge in judges):
        references = {judge.reference for judge in judges}
        if "passages" in references and (rest := _unchecked(text, sentences)):
            sentences.append(Sentence(text=rest))
        if "nuggets" not in references:  # An answer in a formula or a code block is not empty.
            body = body or (text if answer.prose else "")
    return Answer(
        run=answer.run,
        topic=answer.topic,
        text=text,
        sentences=tuple(sentences),
        body=body,
        unplaced=_ids_only(answer.unplaced),
        bibliography=_ids_only(answer.bibliography),
        confidence=answer.confidence,
        trajectory=answer.trajectory,
        ranking=answer.ranking,
        columns=answer.columns,
        corrections=answer.corrections,
    )


def _ids_only(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    return tuple(Citation(docid=c.docid, dangling=c.dangling) for c in citations)


def _said(sentences: Iterable[Sentence]) -> str:
    return " ".join(sentence.text for sentence in sentences if not sentence.repeated).strip()


def _unchecked(text: str, sentences: Sequence[Sentence]) -> str:
    """The words outside all sentences, if they are most of the text and so more than layout."""
    checked = Counter(word for sentence in sentences for word in words(sentence.text))
    cited = {word for s in sentences for c in s.citations for word in words(c.docid)}
    total, rest = checked.total(), []
    for word in words(_ADDRESS.sub(" ", text)):
        checked[word] -= 1
        if checked[word] < 0 and word not in cited and not word.isdecimal():
            rest.append(word)
    return " ".join(rest) if len(rest) > max(total, _LABELS) else ""


def _shortened(text: str, limit: int | None) -> str:
    if limit is None or _length(text) <= limit:
        return text
    low, high = 0, len(text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if _length(text[:middle]) <= limit else (low, middle - 1)
    return text[:low].strip()
