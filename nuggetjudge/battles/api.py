"""`battle`, as Python and the command line both call it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

from nuggetjudge.battles.by_reading import ByReading
from nuggetjudge.battles.by_scores import ByScores
from nuggetjudge.battles.referee import Referee, RubricFiles
from nuggetjudge.battles.standings import nothing_decided, order_effects, results_of, standings
from nuggetjudge.data import output
from nuggetjudge.data.io.files import write_files
from nuggetjudge.data.io.rows import Source
from nuggetjudge.engines import is_llm, make_engine
from nuggetjudge.engines.options import EngineOptions, Positive, Seed
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.judges.pairwise import PAIRWISE, PROTOCOL
from nuggetjudge.records.base import digest
from nuggetjudge.records.battle import Battle
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.judgment import OVER_BUDGET, Judgment
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.api import check_output
from nuggetjudge.scoring.calling import command
from nuggetjudge.scoring.cautions import warn_of_judgments
from nuggetjudge.scoring.signature import signature_line

_NO_ORDER = Statistic(value=None, reason="scores do not depend on the order")


@command("battle")
def battle(
    runs: Source,
    *,
    out: Path | str | None = None,
    topics: Source | None = None,
    nuggets: Source | None = None,
    passages: Source | None = None,
    model: str | None = None,
    judge_rubric: RubricFiles | None = None,
    max_pairs: Positive | None = None,
    seed: Seed = 0,
    dry_run: bool = False,
    **options: Unpack[EngineOptions],
) -> Battle:
    """Judge every pair of runs on every topic, and rate the runs by Bradley-Terry.

    An LLM reads both answers in both orders. Without one, nugget and support scores decide. After
    a dry run the result has no leaderboard, and its `usage` is the estimate.
    """
    warnings = Warnings()
    folder = None if out is None or dry_run else Path(out).expanduser()
    if folder:
        _check_folder(folder, [runs, topics, nuggets, passages])
    engine = make_engine(model, options)
    inputs = read_inputs(runs, warnings, topics=topics, nuggets=nuggets, passages=passages)
    if len(inputs.runs) < 2:
        problem = f"a battle needs two runs or more, and there is only {inputs.runs[0]}"
        raise InputError(problem, fix="Give more files, or tell the runs apart by run_id")
    referee: Referee
    if reads := is_llm(model, options):
        referee = ByReading(inputs, engine, judge_rubric or {}, options, warnings)
        if nuggets is not None or passages is not None:
            warnings.add("An LLM is shown the question and two answers, and no nugget or passage.")
    else:
        referee = ByScores(inputs, engine, judge_rubric or {}, warnings)
    log.info("%s: decided by %s", PAIRWISE, referee.decided_by)
    matches = referee.matches(max_pairs, seed)
    contested = [match for match in matches if not match.forfeited]
    if absent := {(a.run, a.topic) for m in matches for a in (m.own, m.other) if not a.prose}:
        losers = some(run for run, _ in absent)
        warnings.add(f"{count(len(absent), 'answer')} empty or missing, so losing: {losers}.")
    drawn = {"pairs": f"{max_pairs}-seed{seed}"} if max_pairs else {}
    if dry_run:
        return _described(referee, [], drawn, usage=referee.estimate(contested))

    judgments = referee.decide(contested)
    judgments += [judgment for match in matches if match.forfeited for judgment in match.by_rule()]
    judgments.sort(key=lambda judgment: (judgment.topic, judgment.run, judgment.item))
    warn_of_judgments(PAIRWISE, judgments, warnings)
    provisional = any(OVER_BUDGET in judgment.flags for judgment in judgments)
    results = results_of(judgments)
    board, rows = standings(results, inputs.runs, ranked=not provisional)
    effects = order_effects(results)
    result = _described(
        referee,
        judgments,
        drawn,
        provisional=provisional,
        leaderboard=board,
        counts=count_statuses(judgments),
        usage=engine.usage,
        **(effects if reads else dict.fromkeys(effects, _NO_ORDER)),
    )
    if folder and nothing_decided(results) and (folder / output.BATTLE).exists():
        log.warning("Nothing was judged, so the earlier results in %s are left whole.", folder)
    elif folder:
        files = {
            output.SCORES: (f"{r.run}\t{r.topic}\t{r.measure}\t{r.value}\n" for r in rows),
            output.JUDGMENTS: output.judgment_lines(judgments),
        }
        write_files(folder, {**files, output.BATTLE: [result.model_dump_json(indent=1), "\n"]})
    return result


def _check_folder(folder: Path, sources: Sequence[Source | None]) -> None:
    check_output(folder, [output.SCORES, output.JUDGMENTS, output.BATTLE], sources)
    for name, kind in ((output.SUMMARY, "a scoring"), (output.HUMAN, "a study")):
        if (folder / name).exists():
            problem = f"it holds {kind}, whose judgments a battle would overwrite"
            raise InputError(problem, where=str(folder), fix="Choose another --out")


def _described(
    referee: Referee, judgments: Sequence[Judgment], drawn: dict[str, str], **found: object
) -> Battle:
    topics, runs = referee.topics, referee.inputs.runs
    fields = referee.fields(judgments) | {
        "topics": f"{len(topics)}-{digest(topics, 6)}",
        "runs": f"{len(runs)}-{digest(runs, 6)}",  # A rating is relative to the opponents.
        **drawn,
        "protocol": str(PROTOCOL),
    }
    described = {
        "signature": {PAIRWISE: signature_line(PAIRWISE, fields), **referee.other_signatures()},
        "decided_by": referee.decided_by,
        "topics": topics,
        "warnings": referee.warnings,
        "judgments": judgments,
    }
    return Battle.model_validate(described | found)
