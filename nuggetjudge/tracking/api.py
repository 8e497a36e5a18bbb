"""`history`, as Python and the command line both call it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from nuggetjudge.comparing.changes import changes
from nuggetjudge.comparing.measures import ALL, measures_of, named_measures
from nuggetjudge.comparing.runs import Scoring
from nuggetjudge.comparing.slices import merged, slices
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.options.function import public
from nuggetjudge.options.history import HistoryOptions
from nuggetjudge.records.errors import InputError, Warnings, some
from nuggetjudge.records.history import ChangePoint, History, Series
from nuggetjudge.records.measure import Measure
from nuggetjudge.results.scores import Scores
from nuggetjudge.stats.intervals import ALPHA
from nuggetjudge.tracking.folders import Snapshot, follow_runs, read_scorings
from nuggetjudge.tracking.lines import Line, observe
from nuggetjudge.tracking.page import history_page

_TOPICS = 10
_ITEMS = 30


@public(HistoryOptions)
def history(options: HistoryOptions) -> History:
    """Follow each measure through the output folders of many scorings, and find its real changes.

    Scorings with different signatures are never tested against each other. With `out`, the page
    and `history.json` are written too.
    """
    warnings = Warnings()
    scorings = read_scorings(options, warnings)
    runs = follow_runs(scorings, options.runs, warnings)
    lines = [line for line in _lines(runs, options, warnings) if line.observations]
    if not lines:
        raise InputError(
            "no scoring has a value for these measures", fix="Choose another --measure"
        )
    _warn_of_gaps(lines, runs, warnings)
    # Measures that copy each other, as strict ones often do, are one test.
    tests = {s.scores.tobytes(): len(s.observations) for line in lines for s in line.stretches}
    alpha_each = ALPHA / max(1, sum(tests.values()))
    found = _explained({line: [*line.changes(alpha_each)] for line in lines})
    result = History(
        scorings=tuple(scoring[0].entry for scoring in scorings),
        series=tuple(
            Series(
                run=line.run,
                measure=line.measure.name,
                slice=line.slice.values,
                points=tuple(seen.point for seen in line.observations),
                changes=tuple(found[line]),
            )
            for line in lines
        ),
        warnings=tuple(warnings),
    )
    if options.out is not None:
        page = page_path(options.out)
        contents = {page.name: [history_page(result, page.parent)]}
        if page != Path(options.out).expanduser():
            contents["history.json"] = [result.model_dump_json(indent=1), "\n"]
        write_files(page.parent, contents)
    return result


def page_path(out: Path | str) -> Path:
    path = Path(out).expanduser()
    return path if path.suffix.lower() == ".html" else path / "history.html"


def _lines(
    runs: Mapping[str, Sequence[Snapshot]], options: HistoryOptions, warnings: Warnings
) -> Iterator[Line]:
    every = [snapshot for snapshots in runs.values() for snapshot in snapshots]
    measures = _measures(every, named_measures(options.measure))
    columns = merged([snapshot.columns for snapshot in every])
    parts = slices(columns, options, warnings)
    for run, snapshots in runs.items():
        for part in parts:
            for measure, judge in measures:
                seen = observe(snapshots, measure, judge, part, columns)
                yield Line(run, measure, judge, part, seen)


def _measures(snapshots: Sequence[Snapshot], wanted: Sequence[str]) -> list[tuple[Measure, str]]:
    summaries = [snapshot.summary for snapshot in snapshots]
    known = {m.name: (m, judge) for s in summaries for m, judge in measures_of(s).items()}
    if unknown := {*wanted} - {ALL, *known}:
        raise InputError(
            f"there is no measure '{min(unknown)}'", fix=f"There are {some(known, 30)}"
        )
    headline = [name for s in summaries for judge in s.judges.values() for name in judge.headline]
    names = known if ALL in wanted else dict.fromkeys(wanted or headline)
    return [known[name] for name in names if name in known]


def _warn_of_gaps(
    lines: Sequence[Line], runs: Mapping[str, Sequence[Snapshot]], warnings: Warnings
) -> None:
    points = [seen.point for line in lines for seen in line.observations]
    if incomplete := {point.folder for point in points if point.incomplete}:
        warnings.add(
            "These scorings are shown and not tested, since their budget ran out or many of their "
            f"judgments failed: {some(incomplete)}."
        )
    # A measure that stops may hide a fall, as when a run stops citing.
    ended = {
        f"{line.measure.name} of {line.run}"
        for line in lines
        if not line.slice.is_part and line.observations[-1].snapshot is not runs[line.run][-1]
    }
    if ended:
        warnings.add(f"The latest scoring has no value for {some(ended)}.")


def _explained(found: Mapping[Line, list[ChangePoint]]) -> dict[Line, list[ChangePoint]]:
    """Add the questions and judgments. Only the folders at a change are opened in full."""
    explained: dict[Line, list[ChangePoint]] = {line: [] for line in found}
    every = [(line, change) for line in found for change in found[line]]
    for folders, group in groupby(sorted(every, key=_folders), _folders):
        old, new = (Scoring(Scores.load(folder), folder) for folder in folders)
        pairs = [(line, c, old.run(c.runs[0]), new.run(c.runs[1])) for line, c in group]
        for line, change, before, after in pairs:
            topics = [
                move.model_copy(update={"query": after.queries.get(move.topic, "")})
                for move in change.topics[:_TOPICS]
            ]
            gained, lost = changes(before, after, [line.judge])
            moved = {"better": gained, "worse": lost}.get(change.reading, [*gained, *lost])
            items = [item for move in topics for item in moved if item.topic == move.topic]
            details = {"topics": tuple(topics), "items": tuple(items[:_ITEMS])}
            explained[line].append(change.model_copy(update=details))
    for line, of_line in explained.items():
        order = [seen.point.folder for seen in line.observations]
        of_line.sort(key=lambda change: order.index(change.folder))
    return explained


def _folders(found: tuple[Line, ChangePoint]) -> tuple[str, str]:
    return found[1].previous, found[1].folder
