"""`questions`, as Python and the command line both call it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.engines import bare_engine, is_llm
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.options.function import public
from nuggetjudge.options.questions import QuestionsOptions
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.tasks import Usage
from nuggetjudge.records.testset import Fact, Kind, Question, QuestionSet
from nuggetjudge.scoring.ask import estimate
from nuggetjudge.testsets.folder import FILES, LOG, read_folder, write_folder
from nuggetjudge.testsets.kinds import quotas
from nuggetjudge.testsets.making import Maker, yields
from nuggetjudge.testsets.review import SHEET, Review
from nuggetjudge.testsets.seeds import Seed, document_of
from nuggetjudge.testsets.writing import write

_LATER_CALLS, _LATER_INPUT, _LATER_OUTPUT = 4, 4.0, 1.0
"""What verifying a question takes, as multiples of what writing it takes."""


@public(QuestionsOptions)
def questions(options: QuestionsOptions) -> QuestionSet:
    """Write and verify test questions from `documents`, with an LLM.

    `out` gets topics, gold answers, nuggets, qrels and passages for `score`, and `review.xlsx`.
    Running again keeps its questions and the sheet's edits, and adds only what is missing.
    """
    folder = None if options.out is None else Path(options.out).expanduser()
    warnings = Warnings()
    if options.apply_review:
        return _apply_review(folder, options, warnings)
    writer, verifier = _engines(options)
    if options.documents is None:
        raise InputError("no documents are given", fix="Name a folder of them")
    earlier = QuestionSet(model=writer.name, verifier=verifier.name)
    if folder:
        _check_apart(folder, options.documents)
        earlier = read_folder(folder, options.overwrite) or earlier
        Review(folder / SHEET, earlier.generated, warnings)  # Fail on a bad edit before paying.
    corpus = Corpus(options.documents, warnings, cache_root(options.cache_dir))
    wanted = quotas(options.number, options.mix)
    maker = Maker(
        corpus,
        wanted,
        earlier.generated,
        earlier.attempts,
        seed=options.seed,
        max_attempts=options.max_attempts,
    )
    if options.dry_run:
        usage = _estimate(maker.next_wave(), writer, warnings)
        return earlier.model_copy(update={"usage": usage, "warnings": tuple(warnings)})
    maker.make(writer, verifier)
    _warn_of_shortfall(maker, wanted, corpus, warnings)
    result = QuestionSet(
        model=writer.name,
        verifier=verifier.name,
        generated=tuple(maker.questions),
        attempts=tuple(maker.attempts),
        yields=yields(maker.attempts),
        failed=len(maker.failures),
        usage=writer.usage if verifier is writer else writer.usage + verifier.usage,
    )
    return _reviewed(result, len(earlier.generated), corpus, folder, options, warnings)


def _engines(options: QuestionsOptions) -> tuple[Engine, Engine]:
    """The writer and the verifier, which share the budget."""
    models = (options.model, options.verifier or options.model)
    if options.model is None or not all(is_llm(model, options) for model in models):
        raise InputError(
            "writing and verifying questions needs an LLM",
            fix="Name one with --model, and its server with --api-base if you run it yourself. "
            "With no LLM, `extract` makes nuggets for questions that you have",
        )
    budget = Budget(options.max_cost)
    writer = bare_engine(options.model, options, budget)
    if options.verifier is None and options.verifier_api_base is None:
        return writer, writer
    # One provider's address, headers and price must not be used for another.
    if len({str(model).partition("/")[0] for model in models}) > 1:
        options = options.replace(api_base=None, model_option=None, price=None, context_tokens=None)
    options = options.replace(api_base=options.verifier_api_base or options.api_base)
    return writer, bare_engine(models[1], options, budget)


def _check_apart(folder: Path, documents: Source) -> None:
    for path in (part.resolve() for part in parts(documents) if isinstance(part, Path)):
        if folder.resolve().is_relative_to(path) or path in (
            folder.resolve() / n for n in FILES.values()
        ):
            problem = "the results would be written among the documents"
            raise InputError(problem, where=str(folder), fix="Choose another --out")


def _estimate(seeds: Sequence[Seed], writer: Engine, warnings: Warnings) -> Usage:
    first = estimate([*map(write, seeds)], writer)
    warnings.add(
        f"The estimate is for the first {count(len(seeds), 'seed')}, with a rough allowance for "
        "verifying them at the writer's price. If under two in three pass, more seeds follow."
    )
    return Usage(
        tasks=first.tasks,
        cached=first.cached,
        calls=first.calls * (1 + _LATER_CALLS),
        input_tokens=round(first.input_tokens * (1 + _LATER_INPUT)),
        output_tokens=round(first.output_tokens * (1 + _LATER_OUTPUT)),
        cost=first.cost and first.cost * (1 + (_LATER_INPUT + _LATER_OUTPUT) / 2),
    )


def _warn_of_shortfall(
    maker: Maker, wanted: Mapping[Kind, int], corpus: Corpus, warnings: Warnings
) -> None:
    if maker.failures:
        warnings.add(
            f"{count(len(maker.failures), 'attempt')} got no valid reply; running again asks only "
            f"for what is missing. The first: {maker.failures[0]}"
        )
        return
    for kind in filter(maker.missing, wanted):
        causes = Counter(a.why for a in maker.attempts if a.kind == kind and a.dropped_at)
        cause = "no two documents are related"
        if causes:
            cause = f"most attempts were dropped because {causes.most_common(1)[0][0]}"
        elif any(attempt.kind == kind for attempt in maker.attempts):
            cause = f"there are only {count(len(corpus.passages), 'passage')}"
        warnings.add(
            f"{wanted[kind] - maker.missing(kind)} of {count(wanted[kind], f'{kind} question')} "
            f"made: {cause}. More documents or a higher --max-attempts may give more."
        )


def _apply_review(
    folder: Path | None, options: QuestionsOptions, warnings: Warnings
) -> QuestionSet:
    if not folder or not (earlier := read_folder(folder, options.overwrite)):
        raise InputError(f"--apply-review needs a folder with {LOG}", fix="Name it with --out")
    corpus = Corpus(folder / FILES["passages"], warnings)
    result = earlier.model_copy(update={"usage": Usage(), "failed": 0})
    return _reviewed(result, len(earlier.generated), corpus, folder, options, warnings)


def _reviewed(
    result: QuestionSet,
    known: int,
    corpus: Corpus,
    folder: Path | None,
    options: QuestionsOptions,
    warnings: Warnings,
) -> QuestionSet:
    """Apply the sheet, which has seen the first `known` questions, and write the files."""
    sheet = folder and folder / SHEET
    if folder:
        read_folder(folder, options.overwrite)  # Again: people may edit while the model works.
    review = Review(sheet, result.generated[:known], warnings)
    review.add(result.generated[known:])
    located = {
        name: _located(question, corpus)
        for name, question in review.questions.items()
        if question.review != "rejected"
    }
    if outdated := [name for name, question in located.items() if not question]:
        warnings.add(
            f"{count(len(outdated), 'question')} left out, because the documents no longer hold "
            f"their quotes: {some(outdated)}."
        )
    kept = tuple(filter(None, located.values()))
    result = result.model_copy(update={"questions": kept, "warnings": tuple(warnings)})
    if not folder or options.dry_run:
        return result
    return write_folder(
        folder, result, corpus.passages, review.content() if review.changed else None
    )


def _located(question: Question, corpus: Corpus) -> Question | None:
    """Follow the quotes into documents that may have changed, and rank the question for BM25."""

    def moved(fact: Fact) -> Fact:
        if not fact.docid or (fact.docid in corpus and fact.quote in corpus[fact.docid].shown):
            return fact
        same_file = (p for p in corpus.passages if document_of(p.docid) == document_of(fact.docid))
        for passage in (*same_file, *corpus.passages):
            if fact.quote in passage.shown:
                return fact.model_copy(update={"docid": passage.docid})
        raise LookupError

    try:
        facts = {"answer": (*map(moved, question.answer),), "hops": (*map(moved, question.hops),)}
    except LookupError:
        return None
    question = question.model_copy(update=facts)
    return question.model_copy(update={"bm25_rank": corpus.depth(question.text, question.docids)})
