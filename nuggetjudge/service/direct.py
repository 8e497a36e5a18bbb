"""`POST /v1/score`: the caller's answers against the caller's references."""

import json
import os
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nuggetjudge.data.datasets.sets import OWN_FOLDER, data_set
from nuggetjudge.data.io.json_stream import json_records
from nuggetjudge.data.output import judgment_lines
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.judges.credibility.published import CRED, LIN, WIKIPEDIA
from nuggetjudge.judges.inputs import inputs_for
from nuggetjudge.judges.registry import load_judges
from nuggetjudge.options.score import ReferenceOptions, ScoringOptions
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.judgment import OVER_BUDGET, Judgment
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.pipeline import score_runs
from nuggetjudge.service.messages import (
    Data,
    Refusal,
    ScoreRequest,
    Sizes,
    items_in,
    log,
    text_of,
)

_RATINGS = (LIN, CRED, WIKIPEDIA)
_NO_RATINGS = (
    "This server lacks the published ratings of sources, and downloads nothing for a request, so "
    "fewer sources are rated."
)
_NO_VERDICT = "the model gave no valid verdict; the server's log says why"


class DirectScoring:
    def __init__(
        self, options: ScoringOptions, engine_options: ScoringOptions, budget: Budget, sizes: Sizes
    ) -> None:
        """`options` are the server's, without any reference."""
        self.sizes, self._budget = sizes, budget
        self._options, self._engine_options = options, engine_options
        judges = load_judges(options.judge_rubric, Warnings(), added=options.judge)
        self._judges = [judge.name for judge in judges]

    def reply(self, body: bytes, charge: Callable[[int], None]) -> str:
        try:
            asked, ratings = _parse(body), self._has_ratings()
            # Naming an installed plug-in would load its Python, which only the organiser may do.
            if unknown := {*(asked.only or ())} - {*self._judges}:
                fix = f"Choose from {', '.join(self._judges)}"
                raise InputError(f"there is no judge '{some(unknown)}'", field="only", fix=fix)
            chosen = {name: value for name, value in asked if value is not None}
            answers = chosen.pop("answers")
            options = self._options.replace(**chosen, ratings=ratings)
            self._check_sizes(answers, options, charge)
            # A new engine forgets an outage. The weights and the budget outlive it.
            engine = make_engine(options.model, self._engine_options, self._budget)
            result = score_runs(answers, options, engine=engine)
        except InputError as error:
            if self._names_server(str(error)):
                raise
            raise Refusal(422, str(error)) from None
        return self._as_json(result, ratings)

    def _check_sizes(
        self, answers: Data, options: ScoringOptions, charge: Callable[[int], None]
    ) -> None:
        """Every run is judged on every topic, so a small request can be much work."""
        self.sizes.check(len(answers) if isinstance(answers, list) else 0)
        inputs = inputs_for(answers, options.replace(passages=None), False, self._root, Warnings())
        topics = inputs.topics or {answer.topic for answer in inputs.answers}
        listed = sum(
            len(inputs.nuggets.get(topic, ()))
            + len(inputs.criteria.get(topic, ()))
            + (len(inputs.gold[topic].parts) or 1 if topic in inputs.gold else 0)
            for topic in topics
        )
        said = sum(map(items_in, inputs.answers))
        runs = len(inputs.runs)
        self.sizes.check(max(len(inputs.answers), runs * len(topics)), runs * listed + said)
        charge(len(inputs.answers))

    @property
    def _root(self) -> Path:
        return cache_root(self._options.cache_dir)

    @cached_property
    def _ratings_are_intact(self) -> bool:
        return not any(data_set(name).changed(self._root) for name in _RATINGS)

    def _has_ratings(self) -> bool:
        """Whether the published ratings can be used without a download."""
        missing = any(data_set(name).missing(self._root) for name in _RATINGS)
        return not missing and self._ratings_are_intact

    def _names_server(self, message: str) -> bool:
        options = self._options
        named = (options.head, options.weights, options.api_base, options.cluster)
        places = (*named, self._root, os.getenv(OWN_FOLDER))
        return any(str(place) in message for place in places if place)

    def _as_json(self, result: Scores, ratings: bool) -> str:
        summary = result.summary
        # An endpoint's own words may hold its address, or the account's name.
        failures = {j.reason for j in result.judgments if _failed(j) and j.reason}
        if failures:
            log.warning("/v1/score: judgments failed: %s", min(failures))
        warnings = [
            warning.partition(" The first: ")[0] if failures else warning
            for warning in summary.warnings
            if not self._names_server(warning)
        ]
        if not ratings and any(judge.ships_references for judge in result.judges.values()):
            warnings.append(_NO_RATINGS)
        rest = {
            "scores": [row._asdict() for row in result.rows],
            "signature": summary.signature,
            "counts": summary.counts,
            "complete": result.complete,
            "warnings": warnings,
        }
        lines = judgment_lines(
            j.model_copy(update={"reason": _NO_VERDICT}) if _failed(j) else j
            for j in result.judgments
        )
        return f'{json.dumps(rest)[:-1]}, "judgments": [\n{",".join(lines)}]}}\n'


def _failed(judgment: Judgment) -> bool:
    return judgment.status == "failed" and OVER_BUDGET not in judgment.flags


def _parse(body: bytes) -> ScoreRequest:
    records = json_records(text_of(body, "the request"), "the request")
    _, value = next(records, ("", None))
    if not isinstance(value, dict) or next(records, None):
        raise Refusal(422, 'send one JSON object, such as {"answers": [...], "nuggets": [...]}')
    if unknown := value.keys() - ScoreRequest.model_fields.keys():
        raise Refusal(
            422,
            f"unknown key: {some(unknown)}. A request has {some(ScoreRequest.model_fields, 20)}; "
            "it cannot choose a model, an address or a file",
        )
    try:
        return ScoreRequest.model_validate(value)
    except ValidationError as error:
        raise Refusal(422, *dict.fromkeys(map(_explained, error.errors()))) from None


def _explained(error: Any) -> str:
    name = error["loc"][0]
    if error["type"] != "missing" and name in ("answers", *ReferenceOptions.model_fields):
        return f"field '{name}': give a list of objects, or one object; never a name or a path"
    return f"field '{name}': {error['msg']}"
