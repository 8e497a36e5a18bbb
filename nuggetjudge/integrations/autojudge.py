"""A judge for TREC AutoJudge. Run as a module, it prints the path of its workflow file."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self
from unittest.mock import patch

from pydantic import BaseModel, ConfigDict

from nuggetjudge.judges.registry import JUDGES
from nuggetjudge.judges.unjudged import nothing_judged
from nuggetjudge.records.errors import EngineError, InputError, Warnings, log, missing_extra, some
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.api import score

__all__ = ["WORKFLOW", "Judge"]

WORKFLOW = Path(__file__).with_suffix(".yml")
_AGGREGATORS = {"Default": None, "SUM": "AND"}


class _Bank(BaseModel):
    """Of either kind, which AutoJudge would otherwise have the judge fix beforehand."""

    model_config = ConfigDict(extra="allow")


class _Banks(BaseModel):
    banks: dict[str, _Bank]

    @classmethod
    def get_bank_model(cls) -> type[_Bank]:
        return _Bank

    @classmethod
    def from_banks_list(cls, banks: Sequence[_Bank], overwrite: bool = False) -> Self:
        return cls(banks={str(place): bank for place, bank in enumerate(banks)})


class Judge:
    nugget_banks_type = _Banks

    def judge(
        self,
        rag_responses: Iterable[Any],
        rag_topics: Sequence[Any],
        llm_config: Any,
        nugget_banks: Any = None,
        qrels: Any = None,
        corpus: str | None = None,
        filebase: str = "nuggetjudge",
        outdir: Path | str = ".",
        **options: Any,
    ) -> Any:
        """`options`, the workflow's settings, are those of `score`."""
        runs = [_answer(report) for report in rag_responses]
        if "benchmark" not in options:
            options = _references(runs, rag_topics, nugget_banks, corpus, options)
            options = {"unjudged": "zero", **_model(llm_config, options), **options}
        out = Path(outdir) / f"{Path(filebase).name}.details"
        key = {"OPENAI_API_KEY": llm_config.api_key} if llm_config.api_key else {}
        with patch.dict(os.environ, key):  # The only place where the engines look for a key.
            result = score(runs, **{"cache_dir": llm_config.cache_dir, "out": out, **options})
        if not result.complete:
            reason = next(j.reason for j in result.judgments if j.status == "failed")
            if nothing_judged(result.judgments) or result.summary.provisional:
                raise EngineError(f"There is no leaderboard, since the judge failed: {reason}")
        if result.summary.unjudged == "zero" and result.summary.counts["judged"] < len(
            result.judgments
        ):
            log.warning("AutoJudge cannot mark what is unjudged, so it scores the lowest possible.")
        return _leaderboard(result)


def _answer(report: Any) -> dict[str, Any]:
    """Not by the report's own methods, which drop the citations that point nowhere."""
    return {
        "run_id": report.metadata.run_id,
        "topic_id": report.metadata.topic_id,
        "responses": [{"text": s.text, "citations": s.citations} for s in report.responses],
        "references": report.references,
        "documents": {
            docid: document.model_dump(include={"text", "title", "url"})
            for docid, document in (report.documents or {}).items()
        },
    }


def _references(
    runs: Sequence[Mapping[str, Any]],
    topics: Sequence[Any],
    banks: Any,
    corpus: str | None,
    options: Mapping[str, Any],
) -> dict[str, Any]:
    given: dict[str, Any] = {"topics": [topic.model_dump(exclude_none=True) for topic in topics]}
    if banks is not None:
        warnings = Warnings()
        given["nuggets"] = [_nuggets(bank.model_dump(), warnings) for bank in banks.banks.values()]
    if corpus and Path(corpus).exists():
        given["passages"] = corpus
    elif corpus:
        log.warning(
            "The corpus %s is no file or folder, so the reports' documents are used.", corpus
        )
    given |= options
    at_hand = {*given}
    if "fetch" in given or any(run["documents"] for run in runs):
        at_hand.add("passages")
    only = [
        name
        for name, judge in JUDGES.items()
        if judge.reference in at_hand and judge.reads == "answers" and not judge.trusts
    ]
    if not (only or "only" in given or "judge" in given):
        fix = "Give --nugget-banks, or reports with their documents, or --corpus"
        raise InputError("there is nothing to judge the reports against", fix=fix)
    return {"only": only or None, **given}


def _nuggets(raw: dict[str, Any], warnings: Warnings) -> dict[str, Any]:
    if (plain := raw.get("nuggets")) is not None:
        listed = [nugget | _importance(nugget.get("importance"), warnings) for nugget in plain]
        return raw | {"nuggets": listed}
    from autojudge_base.nugget_data import NuggetBank

    bank, nuggets = NuggetBank.model_validate(raw), []
    for own in [*(bank.nugget_bank or {}).values(), *(bank.claim_bank or {}).values()]:
        if own.sub_nuggets:
            warnings.add("Sub-nuggets are not judged; the nuggets that hold them are.")
        if hasattr(own, "claim"):
            fields = {"id": own.claim_id, "text": own.claim}
        else:
            joined = own.aggregator_type and own.aggregator_type.value
            fields = {
                "id": own.question_id,
                "text": own.question,
                "answers": [answer.answer for answer in (own.answers or {}).values()],
                "aggregator_type": _AGGREGATORS.get(joined, joined),
            }
        nuggets.append(fields | _importance(own.importance, warnings))
    return {"qid": bank.query_id, "query": bank.title_query, "nuggets": nuggets}


def _importance(given: object, warnings: Warnings) -> dict[str, object]:
    if given is None or str(given).casefold() in ("vital", "okay", "ok"):
        return {"importance": given}
    taken = "okay" if given == "failed" else "vital"
    warnings.add(f"Nuggets of importance '{given}' count as {taken}.")
    return {"importance": taken}


def _model(config: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """The configuration names a model even when nobody chose one."""
    if "model" in options:
        return {}
    if config.base_url:
        return {"model": f"openai/{config.model}", "api_base": config.base_url}
    chosen = os.environ.get("OPENAI_MODEL") or os.environ.get("LLM_MODEL")
    return {"model": config.model} if chosen else {}


def _leaderboard(result: Scores) -> Any:
    """The rows of `scores.tsv`. AutoJudge's builder would count what is left out in the means."""
    try:
        from autojudge_base import Leaderboard, LeaderboardEntry, LeaderboardSpec, MeasureSpec
    except ModuleNotFoundError as error:
        raise missing_extra("autojudge", "the AutoJudge judge") from error

    values: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
    for run, topic, measure, value in result.to_frame().itertuples(index=False):
        values[run, topic][measure] = float(value)
    if spaced := [name for key in values for name in key if name.split() != [name]]:
        raise InputError(
            f"AutoJudge's files cannot hold the id '{spaced[0]}'", fix="Remove its spaces"
        )
    scored = {name for (_, topic), own in values.items() if topic != "all" for name in own}
    spec = LeaderboardSpec(
        measures=tuple(
            MeasureSpec(measure, float, result.summary.signature[name])
            for name, judge in result.summary.judges.items()
            for measure in judge.measures
            if measure in scored
        )
    )
    if gaps := [topic for (_, topic), own in values.items() if scored - own.keys()]:
        log.warning(
            "AutoJudge needs every measure on every topic, so those without references on %s are "
            "written as 0. The means leave them out.",
            some(gaps),
        )
    entries = tuple(
        LeaderboardEntry(run, topic, {name: own.get(name, 0.0) for name in spec.names})
        for (run, topic), own in values.items()
    )
    return Leaderboard(measures=spec.names, spec=spec, entries=entries)


if __name__ == "__main__":
    print(WORKFLOW)
