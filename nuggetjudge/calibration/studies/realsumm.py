"""REALSumm: content units against summaries of news."""

from collections.abc import Iterator

from nuggetjudge.calibration.studies.claims import ClaimStudy, LabelledClaim
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.io.files import read_text
from nuggetjudge.records.errors import InputError


class RealSumm(ClaimStudy):
    name = "realsumm"
    data = data_set(name)
    judge_name = "nuggets"
    measures = ("nugget_all_strict",)
    binary = True

    def claims(self) -> Iterator[LabelledClaim]:
        def lines(name: str) -> list[str]:
            return read_text(self.folder / name, self.warnings).removesuffix("\n").split("\n")

        topics, units = lines("ids.txt"), lines("SCUs.txt")
        for path in sorted(self.folder.glob("labels/*.label")):
            columns = (
                topics,
                units,
                lines(f"summaries/{path.stem}.summary"),
                lines(f"labels/{path.name}"),
            )
            try:
                for topic, claims, summary, marks in zip(*columns, strict=True):
                    pairs = zip(claims.strip().split("\t"), marks.split(), strict=True)
                    for index, (claim, mark) in enumerate(pairs):
                        label = "full" if int(mark) else "none"
                        yield LabelledClaim(path.stem, topic, f"n{index}", claim, summary, label)
            except ValueError:
                raise InputError(
                    "its lines do not match the content units", where=str(path)
                ) from None
