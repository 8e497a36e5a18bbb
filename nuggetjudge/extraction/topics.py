"""Extract for many topics at once, in the way that the model allows."""

from collections.abc import Mapping

from nuggetjudge.engines import LEXICAL, LOCAL
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.options import SolverOptions
from nuggetjudge.engines.workers import cores, map_with_progress
from nuggetjudge.extraction.agent import by_searching
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.sources import Material
from nuggetjudge.extraction.with_llm import from_passages, or_failure
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.extraction import TopicNuggets
from nuggetjudge.scoring.ask import Work, drive

DEFAULT_CAP, DEFAULT_STEPS = 20, 6
_HITS_WITHOUT_LLM = 20


def check_model(model: str | None) -> None:
    if model == LEXICAL:
        raise InputError("the lexical engine cannot extract", fix="Use --model local, or an LLM")


def llm_work(
    materials: Mapping[str, Material], cap: int, corpus: Corpus | None, steps: int
) -> list[Work[TopicNuggets]]:
    return [
        or_failure(
            by_searching(own, corpus, cap, steps) if corpus else from_passages(own, cap), own
        )
        for own in materials.values()
    ]


def extract_topics(
    materials: Mapping[str, Material],
    llm: Engine | None,
    options: SolverOptions,
    cap: int = DEFAULT_CAP,
    corpus: Corpus | None = None,
    steps: int = DEFAULT_STEPS,
) -> dict[str, TopicNuggets]:
    if llm:
        return dict(
            zip(materials, drive(llm_work(materials, cap, corpus, steps), llm), strict=True)
        )
    from nuggetjudge.engines.local.reader import load_models
    from nuggetjudge.extraction.local import by_agreement

    for own in materials.values() if corpus else ():
        hits = corpus.search(own.query, _HITS_WITHOUT_LLM) if corpus else []
        own.passages = {passage.docid: passage for passage in hits}
    models = load_models(options.get("weights"))
    found = map_with_progress(
        lambda own: by_agreement(own, cap, models),
        [*materials.values()],
        LOCAL,
        workers=cores(),
        shown=options.get("progress"),
    )
    return dict(zip(materials, found, strict=True))
