"""Find the scorings of a history, put them in order, and follow the runs through them."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from nuggetjudge.comparing.measures import ALL, named_measures
from nuggetjudge.comparing.runs import Scoring
from nuggetjudge.comparing.slices import Columns
from nuggetjudge.data.output import SUMMARY
from nuggetjudge.options.history import HistoryOptions
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.history import Entry
from nuggetjudge.records.summary import Standing, Summary
from nuggetjudge.results.folder import read_overview
from nuggetjudge.results.scores import Scores


@dataclass(frozen=True, eq=False)
class Snapshot:
    """One run in one scoring, without its judgments."""

    entry: Entry
    summary: Summary
    standing: Standing
    values: dict[str, dict[str, float]]
    """By measure and topic."""
    columns: Columns


def read_scorings(options: HistoryOptions, warnings: Warnings) -> list[list[Snapshot]]:
    """The oldest first. Folders without a time are the oldest, and keep the order given."""
    named = options.folders
    paths = [named] if isinstance(named, str | os.PathLike) else named
    folders = [*_output_folders((Path(path).expanduser() for path in paths), warnings)]
    scorings = [_read(folder, options) for folder in {f.resolve(): f for f in folders}.values()]
    if not (tagged := [s for s in scorings if options.tag.items() <= s[0].entry.tags.items()]):
        tags = some((f"{k}={v}" for s in scorings for k, v in s[0].entry.tags.items()), 20)
        fix = f"They have {tags}" if tags else "Record tags with `score --tag KEY=VALUE`"
        raise InputError("no scoring has these tags", fix=fix)
    undated = [scoring for scoring in tagged if scoring[0].entry.created is None]
    dated = [(created, s) for s in tagged if (created := s[0].entry.created)]
    if undated:
        place = "first, " if dated else ""
        warnings.add(
            f"No time is recorded in {count(len(undated), 'folder')} "
            f"({some(s[0].entry.folder for s in undated)}). Such folders stand {place}in the "
            "order given."
        )
    return [*undated, *(scoring for _, scoring in sorted(dated, key=lambda pair: pair[0]))]


def _output_folders(paths: Iterable[Path], warnings: Warnings) -> Iterator[Path]:
    """A shell pattern may also match a failed scoring's folder, or the history's own page."""
    found, skipped = False, []
    for path in paths:
        if not path.exists():
            fix = "Name the --out of a `score`"
            raise InputError("there is no such folder", where=str(path), fix=fix)
        within = sorted((p for p in path.glob("*") if p.is_dir()), key=_in_natural_order)
        for folder in [path] if (path / SUMMARY).exists() or not within else within:
            if (folder / SUMMARY).exists():
                found = True
                yield folder
            elif not folder.name.startswith(".") and not (folder / "history.json").exists():
                skipped.append(str(folder))
    if not found:
        problem = f"there is no scoring in {some(skipped) or 'what was named'}"
        raise InputError(problem, fix="Name the --out folders of `score`")
    if skipped:
        warnings.add(f"These hold no scoring, and are left out: {some(skipped)}.")


def _in_natural_order(path: Path) -> list[str]:
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", path.name)]


def _read(folder: Path, options: HistoryOptions) -> list[Snapshot]:
    summary, rows, created = read_overview(folder)
    if not summary.leaderboard:
        raise InputError("it holds no scores", where=str(folder), fix="Leave it out")
    entry = Entry(folder=str(folder), created=created, tags=summary.tags)
    wanted = named_measures(options.measure)
    values: dict[str, dict[str, dict[str, float]]] = defaultdict(lambda: defaultdict(dict))
    for row in rows:
        is_kept = not wanted or ALL in wanted or row.measure in wanted
        if is_kept and row.topic != "all" and (not options.runs or row.run in options.runs):
            values[row.run][row.measure][row.topic] = row.value
    columns = {}
    if names := {*options.by, *options.where}:
        scoring = Scoring(Scores.load(folder), entry.folder)
        for run in [scoring.run(name) for name in values]:
            # The other columns' names stay, for the message about a misspelt one.
            columns[run.run] = {c: v if c in names else {} for c, v in run.columns.items()}
    return [
        Snapshot(entry, summary, standing, values[standing.run], columns.get(standing.run, {}))
        for standing in summary.leaderboard
    ]


def follow_runs(
    scorings: Sequence[Sequence[Snapshot]], wanted: Collection[str], warnings: Warnings
) -> dict[str, list[Snapshot]]:
    """Each run's snapshots. Single runs whose names succeed each other, as dates do, are one."""
    runs: dict[str, list[Snapshot]] = {}
    every = [snapshot for scoring in scorings for snapshot in scoring]
    for snapshot in every:
        runs.setdefault(snapshot.standing.run, []).append(snapshot)
    if unknown := {*wanted} - runs.keys():
        raise InputError(f"there is no run '{min(unknown)}'", fix=f"There are {some(runs, 9)}")
    if wanted:
        return {run: runs[run] for run in wanted}
    names = [name for name, _ in groupby(snapshot.standing.run for snapshot in every)]
    if len(every) == len(scorings) and len(names) == len(runs) > 1:
        warnings.add(
            f"Each folder has one run, under changing names ({some(names)}), so they are followed "
            "as one system. Name them with --runs to keep them apart."
        )
        return {names[-1]: every}
    return dict(sorted(runs.items()))
