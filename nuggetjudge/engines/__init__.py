"""Engines answer tasks with verdicts. They know rubrics, and no judge."""

from pathlib import Path

from nuggetjudge.data.output import read_json
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import VerdictCache, cache_root
from nuggetjudge.engines.cascade import Cascade
from nuggetjudge.engines.fitted import Fitted
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.engine import LLMEngine
from nuggetjudge.engines.options import EngineOptions, SolverOptions
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.head import FORMAT_VERSION, HeadFile, Heads

LOCAL, LEXICAL = "local", LexicalEngine.name
SHIPPED_HEADS = Path(__file__).parent / "local" / "heads.json"


def read_heads(path: Path | str) -> dict[str, Heads]:
    return read_json(Path(path).expanduser(), HeadFile, FORMAT_VERSION).rubrics


def is_llm(model: str | None, options: SolverOptions) -> bool:
    if model is None and options.get("api_base"):
        raise InputError("--api-base needs an LLM", fix="Name it with --model")
    return model not in (None, LOCAL, LEXICAL)


def make_engine(model: str | None, options: EngineOptions, budget: Budget | None = None) -> Engine:
    """Engines that are given one `budget` spend it together."""
    threshold, path = options.get("cascade"), options.get("head")
    if not is_llm(model, options) and model is None and threshold is not None:
        raise InputError("--cascade needs an LLM", fix="Name it with --model")
    if model == LEXICAL:
        return LexicalEngine(options.get("progress"), options.get("cluster"))
    own = read_heads(path) if path else {}
    if model in (None, LOCAL) or threshold is not None:
        local = Fitted(bare_engine(LOCAL, options), read_heads(SHIPPED_HEADS) | own, path)
        if model in (None, LOCAL) or threshold is None:
            return local
        return Cascade(local, bare_engine(model, options, budget), threshold)
    llm = bare_engine(model, options, budget)
    return Fitted(llm, own, path) if path else llm


def bare_engine(model: str | None, options: SolverOptions, budget: Budget | None = None) -> Engine:
    """The local reader or an LLM, with no head on it."""
    cache = VerdictCache(cache_root(options.get("cache_dir")))
    if model is None or model == LOCAL:
        from nuggetjudge.engines.local.reader import LocalReader

        return LocalReader(options, cache)
    return LLMEngine(model, options, cache, budget or Budget(options.get("max_cost")))
