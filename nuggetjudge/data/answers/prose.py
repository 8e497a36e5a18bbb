"""Give answers in running text their sentences and citations."""

from collections.abc import Collection

from nuggetjudge.records.inputs import Answer, Citation
from nuggetjudge.text.urls import is_url, page_of


def citable_ids(answer: Answer) -> set[str]:
    """All that an answer may turn out to cite, before a collection's ids are known."""
    from nuggetjudge.data.answers.markdown import possible_ids

    cited = {c.docid for c in with_sentences(answer).citations if not c.dangling}
    return cited if answer.sentences is not None else cited | possible_ids(answer.text)


def with_sentences(
    answer: Answer, known_ids: Collection[str] = (), headings: bool = False
) -> Answer:
    if answer.sentences is not None:
        return answer
    from nuggetjudge.data.answers.markdown import label_and_id, possible_ids, read_report

    # The other known ids are those that other answers cite, which must not count here.
    known = (
        {name for name in possible_ids(answer.text) if name in known_ids} if known_ids else set()
    )
    known.update(answer.passages)
    report = read_report(answer.text, answer.sources, known, answer.anchors, headings=headings)
    placed = {page_of(c.docid) for sentence in report.sentences for c in sentence.citations}
    unplaced = tuple(c for c in answer.unplaced if page_of(c.docid) not in placed)
    if not placed and not unplaced:  # Sources beside a text without markers back it somewhere.
        sources = dict.fromkeys(label_and_id(source)[1] for source in answer.sources)
        unplaced = tuple(Citation(docid=source) for source in sources if source)
    listed = tuple(Citation(docid=source) for source in report.uncited if is_url(source))
    return answer.model_copy(
        update={
            "sentences": report.sentences,
            "body": None if report.body.strip() == answer.text else report.body.strip(),
            "titles": report.titles | answer.titles,
            "anchors": (),
            "bibliography": () if placed or unplaced else listed,
            "unplaced": unplaced,
        }
    )
