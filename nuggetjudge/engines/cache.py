"""Verdicts on disk, shared safely between threads and processes."""

import os
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import diskcache
import platformdirs
from diskcache.core import MODE_PICKLE
from pydantic import TypeAdapter, ValidationError

from nuggetjudge.records.errors import InputError
from nuggetjudge.records.tasks import Verdict

FORMAT_VERSION = 1
_VERDICTS = TypeAdapter(list[Verdict | None])


def cache_root(cache_dir: Path | str | None) -> Path:
    chosen = cache_dir or os.environ.get("NUGGETJUDGE_CACHE")
    return Path(chosen).expanduser() if chosen else platformdirs.user_cache_path("nuggetjudge")


class _NoPickles(diskcache.Disk):  # type: ignore[misc]
    """Anyone who can write to a shared cache could otherwise run code in its readers."""

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> Any:
        return None if mode == MODE_PICKLE else super().fetch(mode, filename, value, read)


class VerdictCache:
    def __init__(self, root: Path) -> None:
        self.folder = root / f"verdicts-v{FORMAT_VERSION}"
        with self._explained():
            self._store = diskcache.Cache(self.folder, disk=_NoPickles, eviction_policy="none")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"the cache cannot be used ({error})",
                where=str(self.folder),
                fix="Choose another folder with --cache-dir, or delete this one",
            ) from None

    def get(self, key: str) -> list[Verdict | None] | None:
        """A task's verdicts, with None for an item that has none yet."""
        with self._explained():
            stored = self._store.get(key, retry=True)
        try:
            return _VERDICTS.validate_json(stored) if isinstance(stored, str) else None
        except ValidationError:
            return None

    def put(self, key: str, verdicts: Sequence[Verdict | None]) -> None:
        text = _VERDICTS.dump_json(list(verdicts), exclude_defaults=True).decode()
        with self._explained():
            self._store.set(key, text, retry=True)

    def size(self) -> tuple[int, int]:
        """Tasks and bytes."""
        with self._explained():
            return len(self._store), self._store.volume()

    def clear(self) -> None:
        with self._explained():
            self._store.clear(retry=True)

    def close(self) -> None:
        """Close this thread's connection. It opens again when needed."""
        self._store.close()
