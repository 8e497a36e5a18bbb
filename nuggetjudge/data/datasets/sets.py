"""Named public data sets: downloaded on first need, checked, and credited."""

import hashlib
import json
import os
import shutil
import tempfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from urllib.parse import quote

from nuggetjudge.data.io.writing import check_writable
from nuggetjudge.records.base import Record
from nuggetjudge.records.errors import InputError, Warnings, count, log, some

OWN_FOLDER = "NUGGETJUDGE_DATA"
MIRROR = "NUGGETJUDGE_MIRROR"


class DataFile(Record):
    sha256: str | None
    remote: str | None = None
    """Its path at the source, where that differs from ours."""


class DataSet(Record):
    name: str
    about: str
    credit: str
    licence: str
    folder: str
    url: str | None
    """None where the files cannot be downloaded as they are, such as derived ones."""
    files: dict[str, DataFile]

    def location(self, cache_root: Path) -> Path:
        return Path(os.environ.get(OWN_FOLDER) or cache_root / "data") / self.folder

    def missing(self, cache_root: Path) -> list[str]:
        return [name for name in self.files if not (self.location(cache_root) / name).is_file()]

    def changed(self, cache_root: Path) -> list[str]:
        paths = {name: self.location(cache_root) / name for name in self.files}
        return [
            name
            for name, path in paths.items()
            if path.is_file() and self.files[name].sha256 not in (None, _sha256(path))
        ]


@cache
def data_sets() -> dict[str, DataSet]:
    """Those with many files or several uses. A study may declare its set itself."""
    listing = json.loads(Path(__file__).with_name("sets.json").read_bytes())
    return {name: DataSet(name=name, **fields) for name, fields in listing.items()}


def data_set(name: str, known: Mapping[str, DataSet] | None = None) -> DataSet:
    known = known or data_sets()
    if name not in known:
        raise InputError(f"there is no data set '{name}'", fix=f"Choose from {', '.join(known)}")
    return known[name]


def obtain(
    source: str | DataSet, cache_root: Path, warnings: Warnings, timeout: float = 30
) -> Path:
    """The folder that holds a set, after downloading it unless the user keeps the data."""
    wanted = data_set(source) if isinstance(source, str) else source
    name, folder, missing = wanted.name, wanted.location(cache_root), wanted.missing(cache_root)
    changed = wanted.changed(cache_root)
    if os.environ.get(OWN_FOLDER) or not wanted.url:
        if len(missing) == len(wanted.files):
            fix = (
                f"Put {some(missing)} there, from {wanted.url}"
                if wanted.url
                else f"It cannot be downloaded: set {OWN_FOLDER} to a folder that holds "
                f"{some(f'{wanted.folder}/{file}' for file in missing)}"
            )
            raise InputError(f"{name} is not there. {wanted.about}", where=str(folder), fix=fix)
        log.info("%s: using the files present in %s; nothing is downloaded", name, folder)
        if missing:
            present = len(wanted.files) - len(missing)
            warnings.add(f"{name}: only {present} of its {len(wanted.files)} files are present.")
        if changed:
            warnings.add(f"{name}: these differ from the published files: {some(changed)}.")
    elif missing or changed:
        log.info("%s: downloading %s to %s", name, count(len(missing + changed), "file"), folder)
        _download(wanted, missing + changed, folder, timeout)
    if any(file.sha256 is None for file in wanted.files.values()):
        warnings.add(f"{name}: its hash is unknown to us, so the file is not verified.")
    log.info("%s. Licence: %s.", wanted.credit, wanted.licence)
    return folder


def _download(wanted: DataSet, names: list[str], folder: Path, timeout: float) -> None:
    """All files arrive in a scratch folder first, so that a broken download leaves nothing."""
    import pooch

    pooch.get_logger().setLevel("WARNING")
    check_writable(folder)
    downloader = pooch.HTTPDownloader(timeout=timeout)
    mirror = os.environ.get(MIRROR)
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            file = wanted.files[name]
            url = f"{wanted.url}{quote(file.remote or name)}"
            if mirror:
                url = f"{mirror.rstrip('/')}/{wanted.folder}/{quote(name)}"
            target = Path(scratch, name)
            try:
                pooch.retrieve(url, file.sha256, target.name, target.parent, downloader=downloader)
                if not file.sha256 and not target.read_bytes().lstrip().startswith(b"{"):
                    raise ValueError("it is not JSON Lines")
            except (OSError, ValueError) as error:
                fix = f"Try again, or get the files by hand and name their folder in {OWN_FOLDER}"
                cause = str(error).partition(". ")[0][:300]
                raise InputError(f"the download failed ({cause})", where=url, fix=fix) from None
        for name in names:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            draft = Path(shutil.move(Path(scratch, name), folder / f"{name}.{os.getpid()}.tmp"))
            draft.replace(folder / name)


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
