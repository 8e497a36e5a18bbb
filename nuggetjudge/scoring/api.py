"""`score` and `validate`, as Python and the command line both call them."""

from dataclasses import replace
from pathlib import Path

from nuggetjudge.benchmark.settings import under
from nuggetjudge.data import output
from nuggetjudge.data.answers.tracks import Validation, validate_run
from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.data.references.topics import read_topics
from nuggetjudge.engines.asynchronous import asynchronous
from nuggetjudge.judges.unjudged import nothing_judged
from nuggetjudge.options.function import public
from nuggetjudge.options.reading import ValidateOptions
from nuggetjudge.options.score import ReferenceOptions, ScoreOptions
from nuggetjudge.records.errors import Warnings, log
from nuggetjudge.results.folder import check_output
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.pipeline import score_runs


@public(ScoreOptions)
def score(options: ScoreOptions) -> Scores:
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
    benchmark = None if options.benchmark is None else read_benchmark(options.benchmark)
    options = under(options, benchmark) if benchmark else options
    folder = None if options.out is None or options.dry_run else Path(options.out).expanduser()
    if folder:
        references = [getattr(options, name) for name in ReferenceOptions.model_fields]
        check_output(folder, (*output.FILES, output.GRADES), [options.runs, *references])
    result = score_runs(options.runs, options, benchmark=benchmark, dry_run=options.dry_run)
    result = replace(result, summary=result.summary.model_copy(update={"tags": dict(options.tag)}))
    in_vain = not result.complete and nothing_judged(result.judgments)
    if folder and in_vain and (folder / output.SUMMARY).exists():
        log.warning(
            "Nothing was judged, so the earlier results in %s are left as they were.", folder
        )
    elif folder:
        result.save(folder)
    return result


ascore = asynchronous(score)


@public(ValidateOptions)
def validate(options: ValidateOptions) -> Validation:
    """Check one run against its track's rules. The track is detected unless it is named."""
    warnings = Warnings()
    listed = None if options.topics is None else read_topics(options.topics, warnings)
    return validate_run(options.run, options.track, listed, warnings)
