"""Engines answer tasks with verdicts. They know rubrics, and no judge."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from nuggetjudge.data.output import read_json
from nuggetjudge.engines import local
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.cache import VerdictCache, cache_root
from nuggetjudge.engines.cascade import Cascade
from nuggetjudge.engines.external import External
from nuggetjudge.engines.fitted import Fitted
from nuggetjudge.engines.lexical import LexicalEngine
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.engines.llm.engine import LLMEngine
from nuggetjudge.engines.panel import Panel
from nuggetjudge.engines.thresholds import Thresholded
from nuggetjudge.options import model_option
from nuggetjudge.options.base import Options
from nuggetjudge.options.engine import EngineOptions, JudgingOptions, ModelChoice
from nuggetjudge.records import plugins
from nuggetjudge.records.errors import InputError, log
from nuggetjudge.records.fit import FORMAT_VERSION, FitFile
from nuggetjudge.records.head import Heads

LOCAL, LEXICAL = "local", LexicalEngine.name
AnyOptions = Options | Mapping[str, Any]
_FOR_AN_LLM = ("api_base", "cascade", "model_option", "graded", "agent", "template")


def _local(name: str, options: EngineOptions, heads: Mapping[str, Heads]) -> Engine:
    return local.make(name, options, _cache(options), heads, options.head if heads else None)


BUILT_IN: dict[str, Callable[[str, EngineOptions, Mapping[str, Heads]], Engine]] = {
    **dict.fromkeys(local.NAMES, _local),
    LEXICAL: lambda name, options, heads: LexicalEngine(options.progress, options.cluster),
}
"""By name. Any other name is a plug-in's, or else an LLM's."""


def read_fit(path: Path | str) -> FitFile:
    return read_json(Path(path).expanduser(), FitFile, FORMAT_VERSION)


def read_heads(path: Path | str) -> dict[str, Heads]:
    return read_fit(path).rubrics


def released_name(model: str | None, head: Path | str | None = None) -> str:
    """The name that will always select this engine: for `local`, such as `local-1`."""
    return local.resolve(model or LOCAL, read_heads(head) if head else {})


def is_llm(model: ModelChoice | None, options: AnyOptions) -> bool:
    """Whether it follows instructions. No model is loaded to tell."""
    chosen = _engine_options(options)
    _check_llm_options(model, chosen)
    members = [model or LOCAL, *chosen.panel]
    return any(_single(member, chosen, None).llm for member in members if not _is_built_in(member))


def make_engine(
    model: ModelChoice | None, options: AnyOptions, budget: Budget | None = None
) -> Engine:
    """Engines that are given one `budget` spend it together."""
    chosen = _engine_options(options)
    _check_llm_options(model, chosen)
    model, budget = model or LOCAL, budget or Budget(chosen.max_cost)
    fit = read_fit(chosen.head) if chosen.head and model != LEXICAL else FitFile(rubrics={})
    alone = _is_built_in(model) and not chosen.panel
    if chosen.panel:
        engine: Engine = _panel([model, *chosen.panel], chosen, budget, fit.rubrics)
    else:
        engine = _single(model, chosen, budget, fit.rubrics)
    if chosen.head and fit.thresholds:
        engine = Thresholded(engine, fit.thresholds, chosen.head)
    if chosen.cascade is not None and not alone:
        first = _single(chosen.cascade_from, chosen, budget, fit.rubrics)
        return Cascade(first, engine, chosen.cascade)
    if fit.rubrics and not any(map(_is_built_in, [model, *chosen.panel])):
        return Fitted(engine, fit.rubrics, chosen.head)  # Version 1 held an LLM's as heads.
    return engine


def bare_engine(
    model: ModelChoice | None, options: AnyOptions, budget: Budget | None = None
) -> Engine:
    """One model, with nothing fitted on it."""
    engine = _single(model or LOCAL, _engine_options(options), budget)
    return engine.inner if isinstance(engine, Fitted) else engine


def _engine_options(options: AnyOptions) -> EngineOptions:
    if isinstance(options, Options):
        return options.narrowed(EngineOptions)
    return EngineOptions.checked({n: v for n, v in options.items() if n in EngineOptions.flags()})


def _is_built_in(model: ModelChoice) -> bool:
    return isinstance(model, str) and model in BUILT_IN


def _check_llm_options(model: ModelChoice | None, options: EngineOptions) -> None:
    used = [name for name in _FOR_AN_LLM if getattr(options, name) not in (None, {})]
    used = [name for name in used if getattr(options, name) is not False]
    if used and model is None and not options.panel:
        raise InputError(f"{options.spelt(used[0])} needs an LLM", fix="Name it with --model")
    if all(map(_is_built_in, [model or LOCAL, *options.panel])):
        for name in {"graded", "agent", "template"}.intersection(used):
            log.warning("%s is for an LLM, and does not apply to %s.", options.spelt(name), model)


def _cache(options: EngineOptions) -> VerdictCache:
    return VerdictCache(cache_root(options.cache_dir))


def _single(
    model: ModelChoice,
    options: EngineOptions,
    budget: Budget | None,
    heads: Mapping[str, Heads] | None = None,
) -> Engine:
    if not isinstance(model, str):
        name = getattr(model, "name", "") or type(model).__name__
        return _external(model, name, f"the engine {name}", options)
    if entry := plugins.installed("engines").get(model):
        return _external(plugins.load(entry), model, plugins.origin(entry), options)
    if model in BUILT_IN:
        return BUILT_IN[model](model, options, heads or {})
    budget = budget or Budget(options.max_cost)
    return LLMEngine(model, options.narrowed(JudgingOptions), _cache(options), budget)


def _external(engine: object, name: str, origin: str, options: EngineOptions) -> Engine:
    if type(engine).__module__.startswith(f"{__name__}.") and isinstance(engine, Engine):
        return engine  # It was made here, and is passed on.
    if name in BUILT_IN:
        raise InputError(f"the name '{name}' is a built-in engine's", where=origin, fix="Rename it")
    if isinstance(engine, type):
        with plugins.blamed_on(origin):
            engine = engine()
    if not isinstance(engine, Engine):
        raise InputError("it is no engine", where=origin, fix="Subclass nuggetjudge.Engine")
    if options.cluster:
        raise InputError("it cannot run on a cluster", where=origin, fix="Leave out --cluster")
    return External(engine, name, origin, lambda: _cache(options), options.progress)


def _panel(
    models: list[ModelChoice], options: EngineOptions, budget: Budget, heads: Mapping[str, Heads]
) -> Panel:
    """An address and secrets are the first LLM's, and must not go to another provider."""
    providers = [m.partition("/")[0] if isinstance(m, str) and "/" in m else None for m in models]
    named = [p for p, m in zip(providers, models, strict=True) if _is_llm_name(m)]
    elsewhere = options.replace(
        api_base=None, model_option=model_option.public(options.model_option)
    )
    members = [
        _single(model, options if [provider] == named[:1] else elsewhere, budget, heads)
        for model, provider in zip(models, providers, strict=True)
    ]
    if len({member.name for member in members}) < len(members):
        raise InputError("the panel has a model twice", fix="--model is a member already")
    return Panel(members)


def _is_llm_name(model: ModelChoice) -> bool:
    return isinstance(model, str) and model not in {*BUILT_IN, *plugins.installed("engines")}
