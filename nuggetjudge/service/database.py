"""The SQLite file: its version, durable transactions, and whose turn it is to score."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path

from nuggetjudge.records.errors import InputError

FORMAT_VERSION = 1
_APPLICATION = int.from_bytes(b"nugj")


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        try:
            if not self.path.exists():
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self.path.touch(0o600)  # Its output folders quote the references.
        except OSError as error:
            raise self._unusable(error.strerror) from None
        with self.writing() as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in (files(__package__) / "schema.sql").read_text().split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION:
                raise self._unusable("it is another program's")
            if db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                problem = "a later release of nuggetjudge wrote this"
                raise InputError(problem, where=str(path), fix="Upgrade to read it")

    def _unusable(self, cause: object) -> InputError:
        problem = f"the database cannot be used ({cause})"
        return InputError(problem, where=str(self.path), fix="Mend it, or choose another --state")

    @contextmanager
    def reading(self, begin: str = "BEGIN") -> Iterator[sqlite3.Connection]:
        # With mode=rw a file that has gone is an error, not a new database without teams.
        address = f"{self.path.as_uri()}?mode=rw"
        try:
            with closing(sqlite3.connect(address, 60, isolation_level=None, uri=True)) as db:
                db.row_factory = sqlite3.Row
                db.execute("PRAGMA synchronous = EXTRA")
                db.execute(begin)
                yield db
                db.execute("COMMIT")
        except sqlite3.Error as error:
            raise self._unusable(error) from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One writer at a time, across processes. It is on the disk when the block ends."""
        with self.reading("BEGIN IMMEDIATE") as db:
            yield db

    @contextmanager
    def turn_to_score(self) -> Iterator[bool]:
        """False while another server scores. The system frees the lock of a killed one at once."""
        with closing(sqlite3.connect(f"{self.path}.lock", 0, isolation_level=None)) as lock:
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
            yield lock.in_transaction
