"""Studies of derived files with one judged pair a line.

A line holds `id`, `group` (its topic), `split`, `lang`, `query`, `claim`, `text`, `label` and
`system`. No address serves these files, so they must lie in `pairs/` under NUGGETJUDGE_DATA.
"""

from collections.abc import Iterator
from typing import ClassVar

from nuggetjudge.calibration.studies.claims import ClaimStudy, LabelledClaim
from nuggetjudge.data.datasets.sets import DataFile, DataSet
from nuggetjudge.data.io.fields import Shape
from nuggetjudge.data.io.rows import read_rows


def pairs_file(name: str, about: str, credit: str, licence: str, sha256: str) -> DataSet:
    """The data set of `pairs/NAME.jsonl.gz`."""
    files = {f"{name}.jsonl.gz": DataFile(sha256=sha256)}
    return DataSet(
        name=name,
        about=about,
        credit=credit,
        licence=licence,
        folder="pairs",
        url=None,
        files=files,
    )


class PairsStudy(ClaimStudy):
    splits: ClassVar[tuple[str, ...]] = ()
    """Those to use. Empty means all."""
    group_by: ClassVar[str | None] = None
    """A field, such as `lang`, by which agreement is also reported."""

    def claims(self) -> Iterator[LabelledClaim]:
        paths = [self.folder / name for name in self.data.files]
        for row in read_rows(paths, Shape("pairs", (("claim",), ("label",))), self.warnings):
            if not self.splits or row.text(("split",)) in self.splits:
                yield LabelledClaim(
                    run=row.text(("system",)) or self.name,
                    topic=row.id(("group",)),
                    item=row.id(("id",)),
                    claim=row.text(("claim",)),
                    text=row.text(("text",)),
                    label=row.text(("label",)),
                    query=row.text(("query",)) if self.judge.answer_is == "text" else "",
                    group=row.text((self.group_by,)) if self.group_by else "",
                )
