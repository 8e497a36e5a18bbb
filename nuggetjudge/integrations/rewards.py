"""Rewards for reinforcement learning, in TRL's and verl's call shapes.

verl loads this file by its path, so it imports by full names only.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, cast

from nuggetjudge.data.io.fields import describe, unpacked
from nuggetjudge.integrations.samples import Sample
from nuggetjudge.integrations.scorer import AnswerResult, Scorer
from nuggetjudge.records.benchmark import Limits
from nuggetjudge.records.errors import EngineError, InputError

__all__ = ["Reward", "compute_score", "compute_score_batch"]

_NOT_THE_ANSWER = "(?:think|thinking|search|information|tool_call|tool_response)>"
_FROM_VERL = ("reward_router_address", "reward_model_tokenizer")


class Reward:
    """One measure as a reward function for TRL. `options` are those of `score`.

    >>> Reward("exact_match")(completions=["<answer>Paris</answer>"], answer=["paris"])
    [1.0]
    """

    def __init__(
        self,
        measure: str,
        *,
        on_failure: Literal["raise", "none"] = "raise",
        require_tags: bool = False,
        max_words: int | None = None,
        **options: Any,
    ) -> None:
        if on_failure not in ("raise", "none"):
            raise InputError(f"on_failure cannot be {on_failure!r}", fix="Use 'raise' or 'none'")
        if max_words is not None and not (isinstance(max_words, int) and max_words > 0):
            raise InputError(f"max_words cannot be {max_words!r}", fix="Give a number from 1")
        if fixed := options.keys() & {"unjudged", "limits"}:
            raise InputError(f"a reward has no option '{min(fixed)}'")
        self._settings = {"unjudged": "zero", "limits": Limits(max_words=max_words), **options}
        self._scorer = Scorer([measure], **self._settings)
        declared, judge = self._scorer.definition(measure)
        if declared.better != "higher":
            why = "less of it is better" if declared.better else "it only describes"
            raise InputError(f"{measure} is no reward, since {why}")
        self._of_sets, self._short = declared.of_sets, judge.reference == "gold"
        self._of_claims, self._from_columns = judge.answer_is == "claim", judge.trusts == "run"
        self.__name__, self._on_failure, self._require_tags = measure, on_failure, require_tags

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_scorer"}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._scorer = Scorer([self.__name__], **self._settings)

    def __call__(
        self, prompts: Sequence[Any] | None = None, completions: Sequence[Any] = (), **columns: Any
    ) -> list[float | None]:
        if isinstance(completions, str) or (
            prompts is not None and len(prompts) != len(completions)
        ):
            raise InputError("expected a list of completions, and one prompt for each")
        # TRL also passes things that are no columns, such as its state.
        listed = {name: _column(value) for name, value in columns.items()}
        listed = {name: cells for name, cells in listed.items() if len(cells) == len(completions)}
        return self._rewards(
            [
                self._sample(
                    index,
                    completion,
                    {name: cells[index] for name, cells in listed.items()},
                    "" if prompts is None else _said(prompts[index], "user"),
                )
                for index, completion in enumerate(completions)
            ]
        )

    def _sample(
        self,
        index: int,
        completion: Any,
        cells: dict[str, Any],
        prompt: str = "",
        target: Any = None,
    ) -> Sample:
        # A chat template may open the reasoning itself, at the prompt's end.
        opened = "<think>" if prompt.rstrip().endswith("<think>") else ""
        text = self._answer_in(opened + _said(completion, "assistant"))
        if self._of_sets:
            cells = {**cells, "answer_type": cells.get("answer_type") or "Set Answer"}
        return self._scorer.sample(text, cells, f"sample {index}", prompt=prompt, target=target)

    def _answer_in(self, text: str) -> str:
        """Neither reasoning nor what a tool returned, even where it is cut off."""
        text = re.split(f"</{_NOT_THE_ANSWER}", text)[-1]
        text = re.split(f"<{_NOT_THE_ANSWER}", text)[0]
        before, closing, _ = text.rpartition("</answer>")
        if not (closing and "<answer>" in before):
            return "" if self._require_tags else text
        tagged = before.rpartition("<answer>")[2].strip()
        return f"<answer>{tagged}</answer>" if tagged and self._short else tagged

    def _rewards(self, samples: Sequence[Sample]) -> list[float | None]:
        return [*map(self._value, samples, self._scorer.score_samples(samples))]

    def _value(self, sample: Sample, result: AnswerResult) -> float | None:
        if self._of_claims and not result.judgments:
            return 0.0  # Declining must not pay.
        # What the data set lacks is no fault of the completion, and so must not become a 0.
        gaps = [j.reason for j in result.judgments if j.status == "unavailable"]
        lacking = self._from_columns and gaps and len(gaps) == len(result.judgments)
        value = None if result.failure or lacking else result.values[self.__name__]
        if value is not None or self._on_failure == "none":
            return value
        if result.failure:
            raise EngineError(
                f"{sample.row.where} has no reward: the judge failed: {result.failure}"
            )
        if lacking:
            problem = " ".join([f"it has no reward, since {gaps[0]}.", *result.warnings])
            raise InputError(problem.rstrip("."), where=sample.row.where)
        problem = f"its references have nothing that {self.__name__} counts"
        raise InputError(problem, where=sample.row.where, fix="Choose another measure")


def _column(value: Any) -> list[Any]:
    entries = None if isinstance(value, str) else unpacked(value)
    return entries if isinstance(entries, list) else []


def _said(turns: Any, role: str) -> str:
    """A text as it is, or what the last message of this role says."""
    if isinstance(turns, str):
        return turns
    messages = [turns] if isinstance(turns, Mapping) else unpacked(turns)
    if not (isinstance(messages, list) and all(isinstance(m, Mapping) for m in messages)):
        raise InputError(f"expected text or chat messages, found {describe(turns)}")
    said = [message for message in messages if message.get("role", role) == role]
    content = said[-1].get("content") if said else None
    if content is None or isinstance(content, str):
        return content or ""
    return "".join(part.get("text") or "" for part in content if part.get("type", "text") == "text")


_loaded: dict[str, Reward] = {}


def compute_score(
    data_source: Any, solution_str: str, ground_truth: Any, extra_info: Any = None, **options: Any
) -> float:
    """verl's reward. Its `reward_kwargs` are `measure` and the options of `Reward`."""
    return compute_score_batch(
        [data_source], [solution_str], [ground_truth], [extra_info], **options
    )[0]


def compute_score_batch(
    data_sources: Sequence[Any],
    solution_strs: Sequence[str],
    ground_truths: Sequence[Any],
    extra_infos: Sequence[Any] | None = None,
    measure: str = "exact_match",
    **options: Any,
) -> list[float]:
    """The same for verl's `batch` reward manager."""
    options = {name: value for name, value in options.items() if name not in _FROM_VERL}
    if options.get("on_failure", "raise") != "raise":
        raise InputError("verl cannot skip a reward", fix="Leave on_failure out")
    if (key := repr((measure, sorted(options.items())))) not in _loaded:
        _loaded.setdefault(key, Reward(measure, **options))
    reward = _loaded[key]
    extras = [None] * len(solution_strs) if extra_infos is None else extra_infos
    rows = enumerate(zip(solution_strs, ground_truths, extras, strict=True))
    samples = [
        reward._sample(i, text, dict(more or {}), target=truth) for i, (text, truth, more) in rows
    ]
    return cast(list[float], reward._rewards(samples))
