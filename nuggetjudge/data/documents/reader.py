"""Read one document by its format. A document that fails is named, and stops no other."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from nuggetjudge.data.documents.lines import Converted, Unreadable
from nuggetjudge.data.documents.markdown import read_markdown
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.records.errors import InputError, Warnings, missing_extra
from nuggetjudge.records.inputs import Passage

MAX_MB = 50
MAX_TEXT_MB = 16
"""For HTML, Markdown and text, which hold no pictures."""
CACHE_FOLDER = "documents-v1"
"""Raise the version with any change to what a format is converted to."""


def _pdf(content: bytes) -> Converted:
    from nuggetjudge.data.documents.pdf import read_pdf

    return read_pdf(content)


def _html(content: bytes) -> Converted:
    from nuggetjudge.data.documents.html import decode, read_html

    return read_html(decode(content))


def _word(content: bytes) -> Converted:
    from nuggetjudge.data.documents.word import read_word

    return read_word(content)


_TEXT = (".md", ".markdown", ".txt")
_CONVERTERS: dict[str, tuple[Callable[[bytes], Converted], int]] = {
    ".pdf": (_pdf, MAX_MB),
    ".docx": (_word, MAX_MB),
    ".html": (_html, MAX_TEXT_MB),
    ".htm": (_html, MAX_TEXT_MB),
    ".xhtml": (_html, MAX_TEXT_MB),
}
SUFFIXES = (*_TEXT, *_CONVERTERS)


def is_document(name: str) -> bool:
    return name.casefold().endswith(SUFFIXES)


def document_passages(
    path: Path, name: str, warnings: Warnings, cache_root: Path | None = None
) -> list[Passage]:
    """Passages named `name#0` and so on. A document that cannot be read gives none."""
    try:
        converted = _convert(path, warnings, cache_root)
        if not any(text for _, text in converted.passages):
            raise Unreadable("it holds no text")
    except (Unreadable, InputError) as problem:
        warnings.add(f"{path} was not read: {str(problem).removeprefix(f'{path}: ')}.")
        return []
    if converted.note:
        warnings.add(f"{path} was read in part: it has {converted.note}.")
    return [
        Passage(docid=f"{name}#{number}", title=title, text=text)
        for number, (title, text) in enumerate(converted.passages)
    ]


def _convert(path: Path, warnings: Warnings, cache_root: Path | None) -> Converted:
    suffix = path.suffix.casefold()
    convert, limit = _CONVERTERS.get(suffix, (None, MAX_TEXT_MB))
    try:
        if path.stat().st_size > limit * 1e6:
            raise Unreadable(f"it is larger than the limit of {limit} MB; split it")
        if convert is None:
            return read_markdown(read_text(path, warnings))
        content = path.read_bytes()
    except OSError as error:
        raise Unreadable(f"it cannot be opened ({error.strerror})") from None
    if not content:
        raise Unreadable("it is empty")
    name = f"{hashlib.sha256(content).hexdigest()}{suffix}.json"
    if cache_root:
        with suppress(OSError, ValueError):
            return Converted.model_validate_json((cache_root / CACHE_FOLDER / name).read_bytes())
    try:
        converted = convert(content)
    except ImportError:
        raise missing_extra("documents", f"reading {suffix} files") from None
    except Unreadable:
        raise
    except Exception:  # Parsers raise all kinds of error on damaged files.
        raise Unreadable(f"it is damaged, or no {suffix} file") from None
    if cache_root:
        with suppress(InputError):  # A cache that cannot be written only costs time.
            write_files(cache_root / CACHE_FOLDER, {name: [converted.model_dump_json()]})
    return converted
