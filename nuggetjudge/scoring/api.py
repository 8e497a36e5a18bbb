"""`score` and `validate`, as Python and the command line both call them."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Unpack

from nuggetjudge.data import output
from nuggetjudge.data.answers.tracks import Validation, validate_run
from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.data.io.files import check_writable
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.references.topics import read_topics
from nuggetjudge.engines.options import Names
from nuggetjudge.records.errors import InputError, Warnings, log
from nuggetjudge.records.summary import Policy
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.aggregate import nothing_judged
from nuggetjudge.scoring.calling import asynchronous, command
from nuggetjudge.scoring.request import Request
from nuggetjudge.scoring.scorer import score_request
from nuggetjudge.scoring.sources import ScoreOptions


@command("score")
def score(
    runs: Source,
    *,
    out: Path | str | None = None,
    topics: Source | None = None,
    nuggets: Source | None = None,
    passages: Source | None = None,
    gold: Source | None = None,
    rubric: Source | None = None,
    qrels: Source | None = None,
    only: Names | None = None,
    model: str | None = None,
    use_labels: bool = False,
    judge_rubric: Mapping[str, Path | str] | None = None,
    unjudged: Policy | None = None,
    benchmark: Path | str | None = None,
    dry_run: bool = False,
    **options: Unpack[ScoreOptions],
) -> Scores:
    """Score runs with every judge that the inputs allow.

    Each input is a path, a dict, a DataFrame or a list of these. The keywords are the options of
    `nuggetjudge score`; what is not given comes from `nuggetjudge.toml`. With `out` the files are
    written too. A dry run asks no model and writes nothing: its result has no scores, and its
    `summary.usage` is the estimate.

    >>> result = score(
    ...     {"topic_id": "1", "answer": "Tides follow the Moon."},
    ...     nuggets={"1": ["Tides follow the Moon"]},
    ...     model="lexical",
    ... )
    >>> result.value("nugget_vital")
    1.0
    """
    references = {
        "topics": topics,
        "nuggets": nuggets,
        "passages": passages,
        "gold": gold,
        "rubric": rubric,
        "qrels": qrels,
    }
    request = Request(references, options, only, model, use_labels, judge_rubric, unjudged)
    if benchmark is not None:
        request = request.under(read_benchmark(benchmark))
    folder = None if out is None or dry_run else Path(out).expanduser()
    if folder:
        check_output(folder, (*output.FILES, output.GRADES), [runs, *request.references.values()])
        other = any((folder / name).exists() for name in (output.HUMAN, output.BATTLE))
        if other and not (folder / output.SUMMARY).exists():
            problem = "it holds a study or a battle, whose judgments a scoring would overwrite"
            raise InputError(problem, where=str(folder), fix="Choose another --out")
    result = score_request(runs, request, dry_run)
    if (
        folder
        and not result.complete
        and nothing_judged(result.judgments)
        and (folder / output.SUMMARY).exists()
    ):
        log.warning(
            "Nothing was judged, so the earlier results in %s are left as they were.", folder
        )
    elif folder:
        result.save(folder)
    return result


ascore = asynchronous(score)


def check_output(folder: Path, names: Sequence[str], sources: Sequence[Source | None]) -> None:
    check_writable(folder)
    written = {(folder / name).resolve() for name in names}
    for source in sources:
        for part in () if source is None else parts(source):
            if isinstance(part, Path) and part.resolve() in written:
                problem = "the results would overwrite this input"
                raise InputError(problem, where=str(part), fix="Choose another --out")


@command("validate")
def validate(run: Source, *, track: str | None = None, topics: Source | None = None) -> Validation:
    """Check one run against its track's rules. The track is detected unless it is named."""
    warnings = Warnings()
    listed = None if topics is None else read_topics(topics, warnings)
    return validate_run(run, track, listed, warnings)
