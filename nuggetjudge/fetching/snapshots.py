"""Fetched pages on disk, one JSON file each, so that scores repeat when the web changes."""

from pathlib import Path

from nuggetjudge.data.io.writing import write_files
from nuggetjudge.records.base import Record, digest
from nuggetjudge.records.errors import InputError
from nuggetjudge.records.page import FORMAT_VERSION, Page


class Snapshot(Record):
    format_version: int = FORMAT_VERSION
    page: Page
    private_hosts: tuple[tuple[str, int], ...] = ()
    """The hosts and ports on the way that only --allow-host opened."""
    larger_than: int | None = None
    """The size limit in bytes that the page exceeded."""


class Snapshots:
    def __init__(self, root: Path) -> None:
        self.folder = root / f"pages-v{FORMAT_VERSION}"

    def get(self, url: str) -> Snapshot | None:
        try:
            return Snapshot.model_validate_json((self.folder / _name(url)).read_bytes())
        except (OSError, ValueError):
            return None

    def put(self, snapshot: Snapshot) -> None:
        write_files(self.folder, {_name(snapshot.page.url): [snapshot.model_dump_json()]})

    def size(self) -> tuple[int, int]:
        """Pages and bytes."""
        sizes = [path.stat().st_size for path in self.folder.glob("*.json")]
        return len(sizes), sum(sizes)

    def clear(self) -> None:
        try:
            for path in self.folder.glob("*.json"):
                path.unlink(missing_ok=True)
        except OSError as error:
            problem = f"the pages cannot be deleted ({error.strerror})"
            raise InputError(problem, where=str(self.folder)) from None


def _name(url: str) -> str:
    return f"{digest(url, 40)}.json"
