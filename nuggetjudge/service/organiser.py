"""What the organiser does on the server's machine. No route leads here."""

import io
import zipfile
from pathlib import Path

from nuggetjudge.data.benchmark import read_benchmark
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.options.serve import ServeOptions
from nuggetjudge.records.errors import InputError
from nuggetjudge.report.terminal import table
from nuggetjudge.results.scores import Scores
from nuggetjudge.service.store import Store


def state_path(options: ServeOptions) -> Path | None:
    if options.state:
        return Path(options.state).expanduser()
    return (
        Path(options.benchmark).expanduser().with_suffix(".sqlite") if options.benchmark else None
    )


def open_state(options: ServeOptions, create: bool) -> Store:
    if options.benchmark:
        # A mistyped name must not make a database that no server reads.
        read_benchmark(options.benchmark)
    if (path := state_path(options)) is None:
        raise InputError("no database is named", fix="Give --benchmark FILE or --state FILE")
    if not (create or path.exists()):
        raise InputError("no such file", where=str(path), fix="Check --benchmark and --state")
    return Store(path)


def export(store: Store, out: Path) -> tuple[int, int]:
    """Each run as sent, and its output folder. Returns how many have one, and how many wait."""
    _, submissions = store.everything()
    for submission in submissions:
        folder = out.expanduser() / submission.team / f"{submission.run}-{submission.id}"
        write_files(folder, {"run.jsonl": store.body(submission)})
        if submission.outcome:
            with zipfile.ZipFile(io.BytesIO(store.output(submission))) as archive:
                write_files(folder, {Path(n).name: archive.read(n) for n in archive.namelist()})
            Scores.load(folder).save(folder)  # For the report.
    written = sum(submission.outcome is not None for submission in submissions)
    return written, len(submissions) - written


def status_lines(store: Store) -> list[str]:
    closed, submissions = store.everything()
    teams = [
        [t["name"], str(t["quota"]), str(t["score_quota"]), "" if t["token_sha256"] else "revoked"]
        for t in store.teams()
    ]
    jobs = [[job.id, job.team, job.run, job.submitted, job.status] for job in submissions]
    return [
        *(table(["team", "quota", "score quota", ""], teams) if teams else ["No teams."]),
        "",
        *(table(["id", "team", "run", "sent", "status"], jobs) if jobs else ["No submissions."]),
        *(f"{job.id}: {job.problem}" for job in submissions if job.status == "retrying"),
        *(["The benchmark is closed."] if closed else []),
    ]
