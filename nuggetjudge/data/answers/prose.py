"""Give answers in running text their sentences and citations."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from nuggetjudge.data.answers import corrections
from nuggetjudge.records.inputs import Answer, Citation, Passage, Sentence
from nuggetjudge.text.urls import is_url, page_of


def citable_ids(answer: Answer) -> set[str]:
    """All that an answer may turn out to cite, before a collection's ids are known."""
    from nuggetjudge.data.answers.markdown import possible_ids

    cited = {c.docid for c in with_sentences(answer).citations if not c.dangling}
    return cited if answer.sentences is not None else cited | possible_ids(answer.text)


def with_sentences(
    answer: Answer, known_ids: Collection[str] = (), headings: bool = False
) -> Answer:
    """`known_ids` are those of a collection of passages, which a marker may name."""
    if answer.sentences is None:
        read = _with_turns_read if answer.turns else _with_report_read
        answer = read(answer, known_ids, headings)
    return _with_cited_contexts(answer) if answer.contexts else answer


def _with_report_read(answer: Answer, known_ids: Collection[str], headings: bool) -> Answer:
    from nuggetjudge.data.answers.markdown import label_and_id, possible_ids, read_report

    # The other known ids are those that other answers cite, which must not count here.
    named = possible_ids(answer.text) if known_ids or answer.contexts else set()
    in_collection = {name for name in named if name in known_ids}
    contexts = [context.docid for context in answer.contexts or ()]
    known = (
        in_collection | answer.passages.keys() | (named & _citable(answer.contexts or ()).keys())
    )
    numbers_passages = any(name.isdecimal() for name in in_collection.difference(contexts))
    listed = answer.sources or ([] if numbers_passages else contexts)
    grounded = answer.contexts is not None or bool(answer.reference)
    report = read_report(
        answer.text, listed, known, answer.anchors, headings=headings, every_claim=grounded
    )
    cited = {c.docid for sentence in report.sentences for c in sentence.citations}
    placed = set(map(page_of, cited))
    unplaced = tuple(c for c in answer.unplaced if page_of(c.docid) not in placed)
    if (
        not placed and not unplaced
    ):  # Sources that come with a text without markers back it somewhere.
        sources = dict.fromkeys(label_and_id(source)[1] for source in answer.sources)
        unplaced = tuple(Citation(docid=source) for source in sources if source)
    uncited = tuple(Citation(docid=source) for source in report.uncited if is_url(source))
    mended = list(report.corrections)
    if (
        not answer.sources
        and cited.intersection(contexts)
        and (cited - answer.passages.keys() or report.markers)
    ):
        mended.append(corrections.CONTEXT_MARKERS)
    update = {
        "sentences": report.sentences,
        "body": None if report.body.strip() == answer.text else report.body.strip(),
        "unread_words": report.unread_words,
        "titles": report.titles | answer.titles,
        "anchors": (),
        "bibliography": () if placed or unplaced else uncited,
        "unplaced": unplaced,
    }
    return corrections.corrected(answer.model_copy(update=update), *mended)


def _with_turns_read(answer: Answer, known_ids: Collection[str], headings: bool) -> Answer:
    """Each turn numbers its own contexts. One that has none goes on with the last that had."""
    by_id = {context.docid: context for context in answer.contexts or ()}
    of_turns = {docid for turn in answer.turns for docid in turn.contexts}
    contexts = {docid: context for docid, context in by_id.items() if docid not in of_turns}
    sentences: list[Sentence] = []
    turns, parts = [], []
    for turn in answer.turns:
        contexts = {docid.partition("/")[2]: by_id[docid] for docid in turn.contexts} or contexts
        local = tuple(c.model_copy(update={"docid": docid}) for docid, c in contexts.items())
        part = answer.model_copy(
            update={"text": turn.text, "contexts": local, "sources": answer.sources}
        )
        parts.append(part := _with_report_read(part, known_ids, headings))
        start, renamed = len(sentences), {name: context.docid for name, context in contexts.items()}
        sentences += [_renamed(sentence, renamed) for sentence in part.sentences or ()]
        turns.append(turn.model_copy(update={"start": start, "end": len(sentences)}))
    body = "\n\n".join(part.prose for part in parts if part.prose)
    cites = any(sentence.citations for sentence in sentences)
    update = {
        "sentences": tuple(sentences),
        "turns": tuple(turns),
        "body": None if body == answer.text else body,
        "unread_words": sum(part.unread_words for part in parts),
        "titles": {docid: title for part in parts for docid, title in part.titles.items()},
        "bibliography": () if cites else tuple(c for part in parts for c in part.bibliography),
        "unplaced": () if cites else parts[-1].unplaced,
    }
    mended = (correction for part in parts for correction in part.corrections)
    return corrections.corrected(answer.model_copy(update=update), *mended)


def _renamed(sentence: Sentence, names: dict[str, str]) -> Sentence:
    cited = (
        c if is_url(c.docid) else c.model_copy(update={"docid": names.get(c.docid, c.docid)})
        for c in sentence.citations
    )
    return sentence.model_copy(update={"citations": tuple(cited)})


def _citable(contexts: Sequence[Passage]) -> dict[str, list[Passage]]:
    """A context is cited by its id or address, and a document's id cites all of its chunks."""
    found: dict[str, list[Passage]] = defaultdict(list)
    for context in contexts:
        name = context.docid.partition("/")[2] if context.docid.startswith("turn") else ""
        names = (context.docid, context.docid.partition("#")[0], context.url, name)
        for name in filter(None, dict.fromkeys(names)):
            found[name].append(context)
    return found


def _with_cited_contexts(answer: Answer) -> Answer:
    """The contexts that are cited become passages. Those without text only held a place."""
    citable, passages = _citable(answer.contexts or ()), dict(answer.passages)
    for docid in dict.fromkeys(c.docid for c in answer.citations if c.docid not in passages):
        if chunks := citable.get(docid):
            text = "\n\n".join(chunk.text for chunk in chunks if chunk.text)
            passages[docid] = chunks[0].model_copy(update={"docid": docid, "text": text})
    contexts = tuple(context for context in answer.contexts or () if context.text)
    return answer.model_copy(update={"passages": passages, "contexts": contexts})
