"""Write files so that neither a kill nor a second writer leaves a folder half done."""

import os
import sys
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj
from typing import IO

from nuggetjudge.records.errors import InputError

Content = Iterable[str | bytes] | bytes
_DRAFT = ".nuggetjudge.tmp"
_READY = ".nuggetjudge.ready"
"""While it exists the drafts are complete, and it lists the files that go with the old ones."""


def check_writable(folder: Path) -> None:
    """Find out that results cannot be saved before they are paid for."""
    existing = next(path for path in (folder, *folder.absolute().parents) if os.path.lexists(path))
    try:
        tempfile.TemporaryFile(dir=existing).close()
    except OSError as error:
        raise _unwritable(folder, error) from None


def write_files(
    folder: Path, contents: Mapping[str, Content], remove: Collection[str] = ()
) -> None:
    """Replace all of these files, and remove those named, or leave everything as it was."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with ExitStack() as files:
            drafts = {}
            for name, content in contents.items():
                if (folder / name).is_dir():
                    raise InputError("a folder stands where a file goes", where=str(folder / name))
                # It has no name yet, so a kill during the slow part leaves nothing behind.
                drafts[name] = file = files.enter_context(tempfile.TemporaryFile(dir=folder))
                parts = [content] if isinstance(content, bytes) else content
                file.writelines(part.encode() if isinstance(part, str) else part for part in parts)
            with locked(folder):
                _publish(folder, drafts, remove)
    except OSError as error:
        raise _unwritable(folder, error) from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out, after finishing or undoing what a killed one left."""
    with ExitStack() as stack:
        # Windows and some network drives cannot lock a folder. Its manifest still shows a mix.
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        with suppress(OSError):  # A folder that cannot be written to can still be read.
            _settle(folder)
        yield


def _publish(folder: Path, drafts: Mapping[str, IO[bytes]], remove: Collection[str]) -> None:
    try:
        for name, draft in drafts.items():
            draft.seek(0)
            with (folder / f".{name}{_DRAFT}").open("wb") as file:
                copyfileobj(draft, file)
                file.flush()
                os.fsync(file.fileno())
        (folder / _DRAFT).write_text("\n".join(remove), encoding="utf-8")
        (folder / _DRAFT).replace(folder / _READY)
    finally:
        _settle(folder)


def _settle(folder: Path) -> None:
    ready = (folder / _READY).exists()
    for draft in [path for path in folder.iterdir() if path.name.endswith(_DRAFT)]:
        if ready and (name := draft.name[1:].removesuffix(_DRAFT)):
            draft.replace(folder / name)
        else:
            draft.unlink()
    if ready:
        for name in (folder / _READY).read_text(encoding="utf-8").splitlines():
            (folder / Path(name).name).unlink(missing_ok=True)
        (folder / _READY).unlink()


def _unwritable(folder: Path, error: OSError) -> InputError:
    problem = f"cannot write there ({error.strerror})"
    return InputError(problem, where=str(folder), fix="Choose another folder")
