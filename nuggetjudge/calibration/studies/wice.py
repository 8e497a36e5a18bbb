"""WiCE: Wikipedia's claims against the pages that they cite."""

from collections.abc import Iterator

from nuggetjudge.calibration.studies.claims import ClaimStudy, LabelledClaim
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows


class Wice(ClaimStudy):
    name = "wice"
    data = data_set(name)
    judge_name = "support"

    def claims(self) -> Iterator[LabelledClaim]:
        labels = {"supported": "full", "partially_supported": "partial", "not_supported": "none"}
        paths = sorted(self.folder.glob("claim_*.jsonl"))
        for row in read_rows(paths, Shape("claims", (("claim",),)), self.warnings):
            row = row.with_nested("meta", ("id", "claim_context"))
            page = "\n".join(row.as_text(line, "evidence") for line in row.entries(("evidence",)))
            if label := row.choice(("label",), labels):
                claim, before = row.text(("claim",)), row.text(("claim_context",))[-300:]
                yield LabelledClaim(
                    "wikipedia", row.id(("id",)), "s0:page", claim, page, label, before
                )
