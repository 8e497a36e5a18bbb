"""`battle`, as Python and the command line both call it."""

from collections.abc import Sequence
from pathlib import Path

from nuggetjudge.battles.by_reading import ByReading
from nuggetjudge.battles.by_scores import ByScores
from nuggetjudge.battles.referee import Referee
from nuggetjudge.battles.standings import nothing_decided, order_effects, results_of, standings
from nuggetjudge.data import output
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.engines import make_engine
from nuggetjudge.judges.inputs import read_inputs
from nuggetjudge.judges.pairwise import PAIRWISE, PROTOCOL
from nuggetjudge.options.battle import BattleOptions
from nuggetjudge.options.function import public
from nuggetjudge.options.reading import ReadingOptions
from nuggetjudge.records.base import digest
from nuggetjudge.records.battle import Battle
from nuggetjudge.records.calibration import Statistic
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.judgment import OVER_BUDGET, Judgment
from nuggetjudge.results.folder import check_output
from nuggetjudge.results.signature import Signature
from nuggetjudge.scoring.aggregate import count_statuses
from nuggetjudge.scoring.cautions import warn_of_judgments

_NO_ORDER = Statistic(value=None, reason="scores do not depend on the order")


@public(BattleOptions)
def battle(options: BattleOptions) -> Battle:
    """Judge every pair of runs on every topic, and rate the runs by Bradley-Terry.

    An LLM reads both answers in both orders. Without one, their scores decide. After a dry
    run the result has no leaderboard, and its `usage` is the estimate.
    """
    warnings, max_pairs, seed = Warnings(), options.max_pairs, options.seed
    references = {name: getattr(options, name) for name in ("topics", "nuggets", "passages")}
    folder = None if options.out is None or options.dry_run else Path(options.out).expanduser()
    if folder:
        written = [output.SCORES, output.JUDGMENTS, output.BATTLE]
        check_output(folder, written, [options.runs, *references.values()])
    engine, rubrics = make_engine(options.model, options), options.judge_rubric or {}
    reading = options.narrowed(ReadingOptions).keywords()
    inputs = read_inputs(options.runs, warnings, **references, **reading)
    if len(inputs.runs) < 2:
        problem = f"a battle needs two runs or more, and there is only {inputs.runs[0]}"
        raise InputError(problem, fix="Give more files, or tell the runs apart by run_id")
    referee: Referee
    if engine.llm:
        referee = ByReading(inputs, engine, rubrics, options, warnings)
        if options.nuggets is not None or options.passages is not None:
            warnings.add("An LLM is shown the question and two answers, and no nugget or passage.")
    else:
        referee = ByScores(inputs, engine, rubrics, warnings, options.unjudged)
    log.info("%s: decided by %s", PAIRWISE, referee.decided_by)
    matches = referee.matches(max_pairs, seed)
    contested = [match for match in matches if not match.forfeited]
    if absent := {(a.run, a.topic) for m in matches for a in m.answers if not a.prose}:
        losers = some(run for run, _ in absent)
        warnings.add(f"{count(len(absent), 'answer')} empty or missing, so losing: {losers}.")
    drawn = {"pairs": f"{max_pairs}-seed{seed}"} if max_pairs else {}
    if options.dry_run:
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
        **(effects if engine.llm else dict.fromkeys(effects, _NO_ORDER)),
    )
    if folder and nothing_decided(results) and (folder / output.BATTLE).exists():
        log.warning("Nothing was judged, so the earlier results in %s are left whole.", folder)
    elif folder:
        files = {
            output.SCORES: output.score_lines(rows),
            output.JUDGMENTS: output.judgment_lines(judgments),
        }
        write_files(folder, {**files, output.BATTLE: [result.model_dump_json(indent=1), "\n"]})
    return result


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
        "signature": {PAIRWISE: str(Signature(PAIRWISE, fields)), **referee.other_signatures()},
        "decided_by": referee.decided_by,
        "topics": topics,
        "warnings": referee.warnings,
        "judgments": judgments,
    }
    return Battle.model_validate(described | found)
