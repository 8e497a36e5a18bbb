"""Read text as people really save it."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from nuggetjudge.records.errors import InputError, Warnings

BinaryFile = io.BufferedReader | gzip.GzipFile
MAX_RECORD = 16 * 2**20
"""The most characters in one line of a table or one JSON record."""
_CHUNK = 2**18
_NOT_UTF8 = re.compile("[\udc80-\udcff]+")
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


class TooLong(InputError):
    """One record is longer than `MAX_RECORD`."""


def too_long(where: str) -> TooLong:
    return TooLong(
        f"the record is longer than the limit of {MAX_RECORD // 2**20} MiB",
        where=where,
        fix="Put one record on each line, or split the text",
    )


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryFile]:
    """Open a file, gzipped or not. Errors while it is read become messages too."""
    try:
        with path.open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
    except FileNotFoundError:
        raise InputError("no such file", where=str(path), fix="Check the path") from None
    except (EOFError, zlib.error, gzip.BadGzipFile):
        problem = "the gzip file is damaged or cut off"
        raise InputError(problem, where=str(path), fix="Copy or download it again") from None
    except UnicodeError:
        problem = "the text's encoding is damaged"
        raise InputError(problem, where=str(path), fix="Save the file as UTF-8") from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", where=str(path)) from None


def text_chunks(file: BinaryFile, name: str, warnings: Warnings) -> Iterator[str]:
    """Decode UTF-8, -16 or -32, else Windows-1252. Every kind of line end becomes `\\n`."""
    encoding = _encoding(file.peek(1024)[:1024])
    errors = "surrogateescape" if encoding == "utf-8-sig" else "strict"
    line = 1
    with io.TextIOWrapper(file, encoding=encoding, errors=errors) as text:
        while chunk := text.read(_CHUNK):
            if "\0" in chunk:
                line += chunk.count("\n", 0, chunk.index("\0"))
                raise InputError(
                    "this is binary data, not text",
                    where=f"{name}, line {line}",
                    fix="Give JSON Lines, JSON, CSV, TSV or xlsx",
                )
            if not chunk.isascii() and _NOT_UTF8.search(chunk):
                chunk = _as_windows_1252(chunk, name, line)
                warnings.add(f"{name} is not UTF-8; it was read as Windows-1252.")
            line += chunk.count("\n")
            yield chunk


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    for zeros, others, order in ((head[1::2], head[::2], "le"), (head[::2], head[1::2], "be")):
        if zeros.count(0) > len(zeros) / 4 and others.count(0) <= len(others) / 20:
            return f"utf-16-{order}"
    return "utf-8-sig"


def _as_windows_1252(chunk: str, name: str, first_line: int) -> str:
    def decode(match: re.Match[str]) -> str:
        decoded = match[0].encode(errors="surrogateescape").decode("cp1252", errors="replace")
        # Western text has its accents one or two at a time; a longer run is another script.
        if "\ufffd" in decoded or sum(map(str.isalpha, decoded)) > 3:
            line = first_line + chunk.count("\n", 0, match.start())
            raise InputError(
                "the text's encoding is neither UTF-8, UTF-16 nor Windows-1252",
                where=f"{name}, line {line}",
                fix="Save the file as UTF-8",
            )
        return decoded

    return _NOT_UTF8.sub(decode, chunk)


def lines(chunks: Iterable[str], name: str) -> Iterator[str]:
    """Lines with their ends, refusing an over-long one before it fills memory."""
    rest, number = "", 1
    for chunk in chunks:
        *complete, rest = (rest + chunk).split("\n")
        if len(complete[0] if complete else rest) > MAX_RECORD:
            raise too_long(f"{name}, line {number}")
        number += len(complete)
        yield from (line + "\n" for line in complete)
    if rest:
        yield rest


def read_text(path: Path, warnings: Warnings) -> str:
    """A whole file that holds one record, such as a rubric or a report."""
    text = ""
    with open_bytes(path) as file:
        for chunk in text_chunks(file, str(path), warnings):
            text += chunk
            if len(text) > MAX_RECORD:
                raise too_long(str(path))
    return text


def files_in(folder: Path) -> list[Path]:
    """A folder's own files, without its README, its licence, and hidden and lock files."""
    found = sorted(
        path
        for path in folder.iterdir()
        if path.is_file()
        and not path.name.startswith((".", "~$"))
        and path.name.partition(".")[0].upper() not in ("README", "LICENSE")
    )
    if not found:
        raise InputError("the folder holds no files", where=str(folder))
    return found
