"""How reading and indexing a folder of documents grows with its size."""

import random
import re
import tempfile
import time
from pathlib import Path

from benchmarks.common import report, timed
from nuggetjudge.data.documents.reader import MAX_MB, document_passages
from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.records.errors import Unspoken
from nuggetjudge.text.spans import sentences
from tests.data.documents.files import docx, laid_out_pdf
from tests.helpers import COMMAND, DATA, read_jsonl

SECTIONS, SENTENCES = 4, 7


def real_sentences() -> list[str]:
    """From NIST's passages. Made-up words would load the multilingual models, which are larger."""
    rows = read_jsonl(DATA / "trec-rag-2024" / "study1_retrieval.jsonl.gz")
    found = (s for row in rows for text in row["references_texts"] for s in sentences(text))
    return sorted({s for s in found if re.fullmatch(r"[A-Z][A-Za-z0-9 ,]{60,160}\.", s)})


def write_documents(folder: Path, number: int) -> Path:
    """PDF, Word, HTML, Markdown and text in turn, each of about 500 words."""
    chance, known = random.Random(0), real_sentences()
    folder.mkdir()
    for index in range(number):
        lines = [
            line
            for section in range(SECTIONS)
            for line in (f"#Part {section}", *chance.sample(known, SENTENCES))
        ]
        suffix = ("pdf", "docx", "html", "md", "txt")[index % 5]
        (folder / f"{index}.{suffix}").write_bytes(content(suffix, lines))
    return folder


def content(suffix: str, lines: list[str]) -> bytes:
    if suffix == "pdf":
        return laid_out_pdf(*((16, t[1:]) if t[0] == "#" else (9, t) for t in lines))
    if suffix == "docx":
        return docx(*lines)
    if suffix == "html":
        return "".join(f"<h2>{t[1:]}</h2>" if t[0] == "#" else f"<p>{t}" for t in lines).encode()
    return "\n".join(lines).replace("#", "## ").encode()


def cpu_seconds(documents: Path, cache: Path) -> float:
    start = time.process_time()
    Corpus(documents, Unspoken(), cache)
    return time.process_time() - start


def main(scratch: Path) -> None:
    few, some, many = (write_documents(scratch / str(n), n) for n in (10, 100, 1000))
    cpu_seconds(few, scratch / "warm")  # Loading the libraries would flatter the ratio.
    small, large = cpu_seconds(some, scratch / "small"), cpu_seconds(many, scratch / "large")
    report("1,000 documents / 100, read and indexed: CPU time", large / small, "at most 12")
    again = cpu_seconds(many, scratch / "large")
    report("1,000 documents, from the cache / converted: CPU time", again / large, "under 1")

    (scratch / "topics.tsv").write_text("t\tHow does the economy affect health?\n")
    files = {"passages": many, "topics": scratch / "topics.tsv", "out": scratch / "n.jsonl"}
    options = [f"--{name}={path}" for name, path in files.items()]
    timing = timed(*COMMAND, "extract", "--search", *options, f"--cache-dir={scratch / 'fresh'}")
    report("extract --search on 1,000 documents, local: peak MB", timing.megabytes, "under 2,000")

    with (scratch / "huge.pdf").open("wb") as file:
        file.truncate(20 * MAX_MB * 10**6)
    start = time.process_time()
    assert not document_passages(scratch / "huge.pdf", "huge.pdf", Unspoken())
    refusal = (time.process_time() - start) / (small / 100)
    report("refusing a PDF of 1 GB / reading one document: CPU time", refusal, "under 1")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
