"""`POST /v1/score`: the caller's answers against the caller's references."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from nuggetjudge.data.datasets.sets import OWN_FOLDER, data_set
from nuggetjudge.data.io.json_stream import json_records
from nuggetjudge.data.output import judgment_lines
from nuggetjudge.data.references.gold import read_gold
from nuggetjudge.engines import make_engine
from nuggetjudge.engines.cache import cache_root
from nuggetjudge.engines.llm.budget import Budget
from nuggetjudge.judges.credibility.published import CRED, LIN, WIKIPEDIA
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.judgment import OVER_BUDGET, Judgment
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.request import Request
from nuggetjudge.scoring.scorer import score_request
from nuggetjudge.scoring.sources import ScoreOptions
from nuggetjudge.service.messages import (
    References,
    Refusal,
    ScoreRequest,
    Sizes,
    log,
    text_of,
)

_RATINGS = (LIN, CRED, WIKIPEDIA)
_NO_RATINGS = (
    "credibility: this server lacks the published ratings, and downloads nothing for a request, so "
    "fewer sources are rated."
)
_NO_VERDICT = "the model gave no valid verdict; the server's log says why"


@dataclass(frozen=True)
class DirectScoring:
    template: Request
    """The server's model and options, without any reference."""
    engine_options: ScoreOptions
    budget: Budget
    sizes: Sizes

    def reply(self, body: bytes, charge: Callable[[int], None]) -> str:
        try:
            asked = _parse(body)
            references = {name: getattr(asked, name) for name in References.model_fields}
            self._check_sizes(asked, charge)
            ratings = self._has_ratings()
            request = replace(
                self.template,
                references=references,
                options={**self.template.options, "ratings": ratings},
                only=asked.only,
                unjudged=asked.unjudged,
            )
            # A new engine forgets an outage. The weights and the budget outlive it.
            engine = make_engine(request.model, self.engine_options, self.budget)
            result = score_request(asked.answers, request, engine=engine)
        except InputError as error:
            if self._names_server(str(error)):
                raise
            raise Refusal(422, str(error)) from None
        return self._as_json(result, ratings)

    def _check_sizes(self, asked: ScoreRequest, charge: Callable[[int], None]) -> None:
        """Every run is judged on every topic, so a small request can be much work."""
        self.sizes.check(len(asked.answers) if isinstance(asked.answers, list) else 0)
        warnings = Warnings()
        inputs = read_inputs(
            asked.answers,
            warnings,
            topics=asked.topics,
            nuggets=asked.nuggets,
            gold=None if asked.gold is None else read_gold(asked.gold, self._root, warnings),
            rubric=asked.rubric,
        )
        topics = inputs.topics or {answer.topic for answer in inputs.answers}
        listed = sum(
            len(inputs.nuggets.get(topic, ()))
            + len(inputs.criteria.get(topic, ()))
            + (len(inputs.gold[topic].parts) or 1 if topic in inputs.gold else 0)
            for topic in topics
        )
        said = sum(len(a.sentences or ()) + len(a.citations) for a in inputs.answers)
        runs = len(inputs.runs)
        self.sizes.check(max(len(inputs.answers), runs * len(topics)), runs * listed + said)
        charge(len(inputs.answers))

    @property
    def _root(self) -> Path:
        return cache_root(self.template.options.get("cache_dir"))

    @cached_property
    def _ratings_are_whole(self) -> bool:
        return not any(data_set(name).changed(self._root) for name in _RATINGS)

    def _has_ratings(self) -> bool:
        """Whether the published ratings can be used without a download."""
        missing = any(data_set(name).missing(self._root) for name in _RATINGS)
        return not missing and self._ratings_are_whole

    def _names_server(self, message: str) -> bool:
        options = self.template.options
        named = (options.get(name) for name in ("head", "weights", "api_base", "cluster"))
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
        if "credibility" in summary.judges and not ratings:
            warnings.append(_NO_RATINGS)
        rest = {
            "scores": [row._asdict() for row in result._rows],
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
    if error["type"] != "missing" and name in ("answers", *References.model_fields):
        return f"field '{name}': give a list of objects, or one object; never a name or a path"
    return f"field '{name}': {error['msg']}"
