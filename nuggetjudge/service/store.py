"""Submissions and their results. One that has no result for the present stage is waiting."""

import gzip
import hashlib
import json
import secrets
import sqlite3
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from nuggetjudge.records.benchmark import Benchmark
from nuggetjudge.records.errors import InputError
from nuggetjudge.service.messages import Outcome, Refusal
from nuggetjudge.service.teams import Teams, spend

Stage = Literal["public", "all"]
_LONGEST_WAIT = 3600
_STAGE = "(SELECT iif(has_private AND NOT closed, 'public', 'all') FROM benchmark)"
_SUBMISSIONS = f"""
    SELECT submissions.*, outcome, {_STAGE} AS stage FROM submissions
    LEFT JOIN results ON submission = id AND results.stage = {_STAGE}"""


@dataclass(frozen=True)
class Submission:
    id: str
    team: str
    run: str
    submitted: str
    warnings: list[str]
    attempts: int
    problem: str | None
    """Why the last attempt failed. It may quote references and paths."""
    stage: Stage
    outcome: Outcome | None

    @property
    def status(self) -> Literal["queued", "retrying", "done"]:
        return "done" if self.outcome else "retrying" if self.problem else "queued"


class Store(Teams):
    def bind(self, benchmark: Benchmark) -> None:
        """Scores made under different rules must never share a leaderboard."""
        fingerprint = _fingerprint(benchmark)
        with self.writing() as db:
            if not db.execute("SELECT 1 FROM submissions").fetchone():
                db.execute("DELETE FROM benchmark WHERE NOT closed")
            row = (json.dumps(fingerprint), bool(benchmark.private_topics))
            db.execute("INSERT OR IGNORE INTO benchmark VALUES (1, ?, ?, 0)", row)
            if changed := _changes(db, benchmark):
                raise InputError(
                    f"it belongs to a benchmark that differs in {', '.join(changed)}",
                    where=str(self.path),
                    fix="Restore the benchmark file, or start anew with another --state",
                )

    def close(self) -> None:
        with self.writing() as db:
            if not db.execute("UPDATE benchmark SET closed = 1").rowcount:
                raise InputError("it has served no benchmark yet", where=str(self.path))
            db.execute("UPDATE submissions SET attempts = 0, due = 0, problem = NULL")

    def accept(
        self, benchmark: Benchmark, team: str, run: str, body: bytes, warnings: list[str]
    ) -> tuple[Submission, bool]:
        """The submission, and whether it is new. Sending the same again is free."""
        sha256, packed = hashlib.sha256(body).hexdigest(), gzip.compress(body, 1, mtime=0)
        same = "WHERE team = ? AND sha256 = ?"
        with self.writing() as db:
            if earlier := _select(db, same, team, sha256):
                return earlier[0], False
            if _closed(db):
                raise Refusal(409, "the benchmark is closed, and takes no more submissions")
            _check_still_bound(db, benchmark)
            spend(db, team, "submission", 1)
            name = secrets.token_hex(8)
            db.execute(
                "INSERT INTO submissions (id, team, run, time, sha256, warnings) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                (name, team, run, time.time(), sha256, json.dumps(warnings)),
            )
            db.execute("INSERT INTO bodies VALUES (?, ?)", (name, packed))
            return _select(db, same, team, sha256)[0], True

    def everything(self) -> tuple[bool, list[Submission]]:
        """Whether the benchmark is closed, and all submissions as they stood at that moment."""
        with self.reading() as db:
            return _closed(db), _select(db, "ORDER BY number")

    def of_team(self, team: str, name: str | None = None) -> list[Submission]:
        with self.reading() as db:
            return _select(
                db, "WHERE team = ? AND id = coalesce(?, id) ORDER BY number", team, name
            )

    def next_due(self) -> Submission | None:
        """Those tried least come first, so that one that kills the server holds up no other."""
        clause = "WHERE outcome IS NULL AND due <= ? ORDER BY attempts, number LIMIT 1"
        with self.reading() as db:
            return next(iter(_select(db, clause, time.time())), None)

    def begin(self, submission: Submission, benchmark: Benchmark) -> None:
        with self.writing() as db:
            _check_still_bound(db, benchmark)
            tried = "UPDATE submissions SET attempts = attempts + 1 WHERE id = ?"
            db.execute(tried, (submission.id,))

    def body(self, submission: Submission) -> bytes:
        query = "SELECT gzipped FROM bodies WHERE submission = ?"
        with self.reading() as db:
            return gzip.decompress(db.execute(query, (submission.id,)).fetchone()[0])

    def finish(self, submission: Submission, outcome: Outcome, zipped: bytes) -> None:
        row = (submission.id, submission.stage, outcome.model_dump_json(), zipped)
        with self.writing() as db:
            db.execute("INSERT OR IGNORE INTO results VALUES (?, ?, ?, ?)", row)
            db.execute("UPDATE submissions SET problem = NULL WHERE id = ?", (submission.id,))

    def postpone(self, submission: Submission, problem: str) -> int:
        wait = min(1 << min(submission.attempts, 20), _LONGEST_WAIT)
        row = (time.time() + wait, problem.encode(errors="replace").decode(), submission.id)
        with self.writing() as db:
            db.execute("UPDATE submissions SET due = ?, problem = ? WHERE id = ?", row)
        return wait

    def make_all_due(self) -> None:
        with self.writing() as db:
            db.execute("UPDATE submissions SET due = 0 WHERE due")

    def output(self, submission: Submission) -> bytes:
        query = "SELECT zipped FROM results WHERE submission = ? AND stage = ?"
        with self.reading() as db:
            return bytes(db.execute(query, (submission.id, submission.stage)).fetchone()[0])


def _closed(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT 1 FROM benchmark WHERE closed").fetchone())


def _select(db: sqlite3.Connection, clause: str, *values: object) -> list[Submission]:
    return [
        Submission(
            **{name: row[name] for name in ("id", "team", "run", "attempts", "problem", "stage")},
            submitted=f"{datetime.fromtimestamp(row['time'], UTC):%Y-%m-%dT%H:%M:%SZ}",
            warnings=json.loads(row["warnings"]),
            outcome=Outcome.model_validate_json(row["outcome"]) if row["outcome"] else None,
        )
        for row in db.execute(f"{_SUBMISSIONS} {clause}", values)
    ]


def _fingerprint(benchmark: Benchmark) -> dict[str, object]:
    """Without what may change: the name, the order of lists, and where the files lie."""
    hashes_only = {"__all__": {"paths"}}
    fields = benchmark.model_dump(
        mode="json",
        exclude={"name": True, "references": hashes_only, "rubrics": hashes_only},
        exclude_defaults=True,  # So that a key which a later release adds changes nothing.
    )
    return {key: sorted({*own}) if isinstance(own, list) else own for key, own in fields.items()}


def _changes(db: sqlite3.Connection, benchmark: Benchmark) -> list[str]:
    stored = json.loads(db.execute("SELECT fingerprint FROM benchmark").fetchone()[0])
    given = _fingerprint(benchmark)
    return sorted(key for key in {*stored, *given} if stored.get(key) != given.get(key))


def _check_still_bound(db: sqlite3.Connection, benchmark: Benchmark) -> None:
    if _changes(db, benchmark):
        raise InputError("another server has bound the database to another benchmark")
