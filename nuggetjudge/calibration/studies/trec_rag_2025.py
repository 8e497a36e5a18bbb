"""TREC RAG 2025: the sheets in which NIST's assessors labelled citations."""

from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from nuggetjudge.calibration.studies.claims import ClaimStudy, LabelledClaim
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows

_SHIFTED_TOPICS = {"14", "72", "93", "273", "407"}
"""In these sheets each row shows the next row's passage."""


class Support2025(ClaimStudy):
    name = "trec-rag-2025-support"
    data = data_set(name)
    judge_name = "support"
    measures: ClassVar[tuple[str, ...] | None] = ("support_precision", "support_precision_strict")
    topic_prefix = "rag25_support"

    def claims(self) -> Iterator[LabelledClaim]:
        shape = Shape("labels", (("CITED PASSAGE",), ("SENTENCE",), ("RUNID",), ("DOCID",)))
        left_out: Counter[str] = Counter()
        seen: Counter[tuple[str, str, str]] = Counter()
        for path in sorted(self.folder.glob("[0-9]*.xlsx")):
            rows = list(read_rows(path, shape, self.warnings))
            following = [row.text(("DOCID",)) for row in rows[1:]]
            for row, next_docid in zip(rows, [*following, None], strict=True):
                run, docid = row.text(("RUNID",)), row.text(("DOCID",))
                passage, sentence = row.text(("CITED PASSAGE",)), row.text(("SENTENCE",))
                marked = [label for label in ("full", "partial", "none") if row.text((label,))]
                if len(marked) != 1 or row.text((marked[0],)).casefold() != "x":
                    left_out["without one clear mark"] += 1
                elif passage.endswith("Document missing"):
                    left_out['labelled although they show "Document missing"'] += 1
                elif path.stem in _SHIFTED_TOPICS and next_docid != docid:
                    left_out["that show the next row's passage"] += 1
                else:
                    # Some runs entered two tasks under one name, so a sentence number recurs.
                    place = (run, path.stem, row.id(("ANSWERID",)))
                    item = f"s{place[2]}{'+' * seen[place]}:{docid}"
                    seen[place] += 1
                    yield LabelledClaim(run, path.stem, item, sentence, passage, marked[0])
        causes = "; ".join(f"{number:,} {cause}" for cause, number in left_out.most_common())
        self.warnings.add(f"{left_out.total():,} defective rows were left out ({causes}).")
