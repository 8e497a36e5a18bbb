"""Extract for many topics at once, in the way that the model allows."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from nuggetjudge.engines import LEXICAL, LOCAL, make_engine
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.workers import cores, map_with_progress
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.drafts import Drafts
from nuggetjudge.extraction.pooling import draw_evenly
from nuggetjudge.extraction.replies import ModelFailed
from nuggetjudge.extraction.searching import search_with_llm
from nuggetjudge.extraction.sources import Material
from nuggetjudge.extraction.with_llm import draft_with_llm
from nuggetjudge.options.engine import SolverOptions
from nuggetjudge.options.extract import DEFAULT_CAP, DEFAULT_STEPS
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.extraction import TopicNuggets
from nuggetjudge.records.tasks import Usage
from nuggetjudge.scoring.ask import Work, drive, estimate

_HITS_WITHOUT_LLM = 20


def check_model(model: object) -> None:
    if model == LEXICAL:
        raise InputError("the lexical engine cannot extract", fix="Use --model local, or an LLM")


def estimate_topics(
    materials: Mapping[str, Material],
    llm: Engine,
    cap: int = DEFAULT_CAP,
    corpus: Corpus | None = None,
) -> Usage:
    """Of the first calls. Later ones depend on the replies."""
    return estimate([_with_llm(part, cap, corpus, 1) for part in _parts(materials)], llm)


def extract_topics(
    materials: Mapping[str, Material],
    engine: Engine | None,
    options: SolverOptions,
    cap: int = DEFAULT_CAP,
    corpus: Corpus | None = None,
    steps: int = DEFAULT_STEPS,
) -> dict[str, TopicNuggets]:
    drafted = iter(draft_parts(_parts(materials), engine, options, cap, corpus, steps))
    return {name: _finished(material, drafted, cap) for name, material in materials.items()}


def draft_parts(
    parts: Sequence[Material],
    engine: Engine | None,
    options: SolverOptions,
    cap: int = DEFAULT_CAP,
    corpus: Corpus | None = None,
    steps: int = DEFAULT_STEPS,
) -> list[Drafts]:
    """An LLM writes the nuggets. Any other engine, by default the local judge, only merges them."""
    if engine and engine.llm:
        work = [_with_llm(part, cap, corpus, steps) for part in parts]
    else:
        work = _without_llm(parts, options, cap, corpus)
    return drive([*map(_or_failure, work)], engine or make_engine(LOCAL, options))


def _parts(materials: Mapping[str, Material]) -> list[Material]:
    """A pool's answers are read one by one, so that what one gives depends on no other."""
    parts: list[Material] = []
    for material in materials.values():
        runs = (Material(material.query, {run: p}) for run, p in material.passages.items())
        parts += runs if material.pooled else [material]
    return parts


def _finished(material: Material, drafted: Iterator[Drafts], cap: int) -> TopicNuggets:
    parts = [*islice(drafted, len(material.passages) if material.pooled else 1)]
    # A list that lacks a window or a run would pass for a complete one, so the topic is given up.
    if failures := [drafts.failure for drafts in parts if drafts.failure]:
        return TopicNuggets(query=material.query, problem=failures[0], failed=True)
    if material.pooled:
        parts = [draw_evenly(dict(zip(material.passages, parts, strict=True)), material, cap)]
    return parts[0].finished(material, cap)


def _with_llm(material: Material, cap: int, corpus: Corpus | None, steps: int) -> Work[Drafts]:
    if corpus:
        return search_with_llm(material, corpus, cap, steps)
    return draft_with_llm(material, cap)


def _without_llm(
    parts: Sequence[Material], options: SolverOptions, cap: int, corpus: Corpus | None
) -> list[Work[Drafts]]:
    from nuggetjudge.extraction.local import draft_locally
    from nuggetjudge.extraction.ranking import best_statements

    if corpus:
        for part in parts:
            part.passages = {hit.docid: hit for hit in corpus.search(part.query, _HITS_WITHOUT_LLM)}
    ranked = map_with_progress(
        lambda part: best_statements(part, 2 * cap, options.weights),
        parts,
        "ranking",
        workers=cores(),
        shown=options.progress,
    )
    return [draft_locally(part, best, cap) for part, best in zip(parts, ranked, strict=True)]


def _or_failure(work: Work[Drafts]) -> Work[Drafts]:
    try:
        return (yield from work)
    except ModelFailed as failure:
        return Drafts(failure=str(failure) or "the model gave no valid reply")
