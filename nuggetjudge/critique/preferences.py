"""`export_preferences`: chosen and rejected actions for DPO, from logs that hold candidates."""

import json
from pathlib import Path
from typing import Any

from nuggetjudge.critique.ranking import critic, ranking
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.engines import make_engine
from nuggetjudge.judges.critic import History, spelt
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.options.critique import PreferencesOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import EngineError, InputError, Warnings, count, log
from nuggetjudge.records.trajectory import RatedAction
from nuggetjudge.results.folder import check_output
from nuggetjudge.scoring.ask import drive

_SUCCESS = 0.75
"""RAG-Gym learns only from trajectories whose outcome reward is above this."""
_GAP = 0.25


@public(PreferencesOptions)
def export_preferences(options: PreferencesOptions) -> list[dict[str, Any]]:
    """Rank the candidates of each step with the critic, and pair the best with those well below.

    The rows are in TRL's conversational form, and are written to `out` as JSON Lines.
    """
    runs, topics, out = options.runs, options.topics, options.out
    path, warnings = None if out is None else Path(out).expanduser(), Warnings()
    if path:
        check_output(path.parent, [path.name], [runs, topics])
    engine = make_engine(options.model, options)
    judge = critic(options.judge_rubric, engine)
    inputs = read_inputs(runs, warnings, topics=topics, critique=True)
    work, places, failures = [], [], 0
    for answer in inputs.answers:
        trajectory, history, question = answer.trajectory, History(), inputs.query(answer)
        if trajectory is None or (trajectory.reward is not None and trajectory.reward <= _SUCCESS):
            failures += trajectory is not None
            continue
        for index, step in enumerate(trajectory.steps):
            if len(actions := list(dict.fromkeys(step.candidates))) > 1:
                work.append(ranking(judge, question, history, actions))
                prompt = [_turn("user", f"Question: {question}\n\n{history.text()}")]
                places.append(
                    {"run": answer.run, "topic": answer.topic, "step": index, "prompt": prompt}
                )
            history.add(step)
    if failures:
        log.info("Left out: %s whose own log records a failure.", count(failures, "run"))
    if not work:
        problem = "no step of a successful trajectory has two different candidates"
        raise InputError(problem, fix="Give logs that hold them, such as RAG-Gym's rollouts")
    if not engine.llm:
        warnings.add("Without an LLM the pairs teach only not to repeat a search.")
    ranked = drive(work, engine)
    rows = [
        place | pair for place, rated in zip(places, ranked, strict=True) for pair in _pairs(rated)
    ]
    if engine.llm and (failed := sum(a.score is None for rated in ranked for a in rated)):
        problem = f"the critic failed on {count(failed, 'action')}, so nothing is written"
        raise EngineError(f"{problem}. Running again asks only for those")
    if path:
        write_files(path.parent, {path.name: (json.dumps(row) + "\n" for row in rows)})
    return rows


def _pairs(ranked: list[RatedAction]) -> list[dict[str, Any]]:
    scored = [(action.score, action) for action in ranked if action.score is not None]
    return [
        {
            "chosen": [_turn("assistant", spelt(best))],
            "rejected": [_turn("assistant", spelt(worse))],
            "chosen_score": top,
            "rejected_score": score,
        }
        for top, best in scored[:1]
        for score, worse in scored
        if top - score >= _GAP
    ]


def _turn(role: str, content: str) -> dict[str, str]:
    return {"role": role, "content": content}
