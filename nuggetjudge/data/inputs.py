"""Gather everything that a scoring reads."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.answers import corrections
from nuggetjudge.data.answers.notes import Notes
from nuggetjudge.data.answers.prose import citable_ids, with_sentences
from nuggetjudge.data.answers.ranked import GRADED_DEPTH, SHOWN_DEPTH, read_runs, trimmed
from nuggetjudge.data.answers.reading import read_answers
from nuggetjudge.data.io.rows import Source
from nuggetjudge.data.references.criteria import read_criteria
from nuggetjudge.data.references.gold import QuestionJoin
from nuggetjudge.data.references.nuggets import nuggets_inside, read_nuggets
from nuggetjudge.data.references.passages import read_cited_passages
from nuggetjudge.data.references.qrels import read_qrels
from nuggetjudge.data.references.topics import read_topics
from nuggetjudge.records.errors import Warnings, count
from nuggetjudge.records.inputs import Answer, Gold, Inputs, Nugget, Passage
from nuggetjudge.records.spool import Spool


def read_inputs(
    runs: Source,
    warnings: Warnings,
    *,
    topics: Source | None = None,
    nuggets: Source | None = None,
    passages: Source | None = None,
    gold: dict[str, Gold] | None = None,
    rubric: Source | None = None,
    qrels: Source | None = None,
    search_tools: Sequence[str] = (),
    critique: bool = False,
    headings: bool = False,
    grading: bool = False,
    columns: Mapping[str, str] | None = None,
    log_contexts: bool = False,
    cache_root: Path | None = None,
    analyse: Callable[[Answer, str, Sequence[Nugget]], Answer] | None = None,
) -> Inputs:
    """`analyse` gets each answer with its question and nuggets, while its log has its texts."""
    listed = None if topics is None else read_topics(topics, warnings)
    nugget_lists, queries = ({}, {}) if nuggets is None else read_nuggets(nuggets, warnings)
    criteria, prompts = ({}, {}) if rubric is None else read_criteria(rubric, warnings)
    queries = prompts | queries
    queries |= {name: topic.query for name, topic in (listed or {}).items() if topic.query}

    def condense(answer: Answer) -> Answer:
        if answer.trajectory and not answer.query and gold and answer.topic in gold:
            answer = answer.model_copy(update={"query": gold[answer.topic].question})
        question = queries.get(answer.topic) or answer.query
        return analyse(answer, question, nugget_lists.get(answer.topic, ())) if analyse else answer

    grades = {} if qrels is None else read_qrels(qrels, warnings)
    ranked = read_runs(runs, warnings, lambda answer: trimmed(answer, grades.get(answer.topic, ())))
    join = QuestionJoin(gold, warnings) if gold and not ranked else None
    if ranked:
        answers: Sequence[Answer] = sorted(ranked, key=lambda answer: (answer.run, answer.topic))
    else:
        known = dict.fromkeys(
            [*(listed or ()), *nugget_lists, *criteria, *grades, *(gold or ())], ""
        )
        known |= {topic: entry.question for topic, entry in (gold or {}).items()} | queries
        answers = read_answers(
            runs,
            warnings,
            join,
            search_tools,
            condense,
            columns=columns,
            known=known,
            log_contexts=log_contexts,
        )
    if join:
        join.check({(answer.run, answer.topic): answer.query for answer in answers})
    found: dict[str, dict[str, Passage]] = {}
    collection_hash = None
    if passages is not None:
        cited: dict[str, set[str]] = defaultdict(set)
        for answer in answers:
            top = (answer.ranking or ())[: GRADED_DEPTH if grading else SHOWN_DEPTH]
            cited[answer.topic] |= {*top} or citable_ids(answer)
        found, collection_hash = read_cited_passages(passages, cited, warnings)
    finished: Spool[Answer] = Spool()
    notes = Notes(warnings)
    for answer in answers:
        in_text, known_passages = answer.sentences is None, found.get(answer.topic, {})
        answer = with_sentences(answer, known_passages, headings)
        cited_passages = (known_passages.get(citation.docid) for citation in answer.citations)
        if in_text and any(passage and not passage.text for passage in cited_passages):
            answer = corrections.corrected(answer, corrections.EMPTY_PASSAGES)
        finished.append(answer)
        if answer.unread_words:
            remark = "with code blocks, formulas or comments, which are in no sentence"
            place = f"{answer.run} on {answer.topic} ({count(answer.unread_words, 'word')})"
            notes.add("answer", remark, place)
    notes.report()
    return Inputs(
        answers=finished.settled(),
        topics=None if listed is None else tuple(sorted(listed)),
        queries=queries,
        nuggets=nuggets_inside(answers) if nuggets is None else nugget_lists,
        gold=gold or {},
        criteria=criteria,
        qrels=grades,
        critique=critique,
        passages=found,
        passages_hash=collection_hash,
    )
