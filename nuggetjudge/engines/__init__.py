"""Engines answer tasks with verdicts. They know rubrics, and no judge."""

from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import VerdictCache, cache_root
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.engine import LLMEngine
from nuggetjudge.engines.options import EngineOptions
from nuggetjudge.records.errors import InputError

DEFAULT_MODEL = "lexical"


def make_engine(model: str | None, options: EngineOptions, budget: Budget | None = None) -> Engine:
    """Engines that are given one `budget` spend it together."""
    if model is None and options.get("api_base"):
        raise InputError("--api-base needs a model", fix="Name the server's model with --model")
    model = model or DEFAULT_MODEL
    if model == LexicalEngine.name:
        return LexicalEngine(options.get("progress"))
    cache = VerdictCache(cache_root(options.get("cache_dir")))
    return LLMEngine(model, options, cache, budget or Budget(options.get("max_cost")))
