"""ExpertQA: claims of long answers against their evidence, labelled by domain experts."""

import re
from collections.abc import Iterator

from nuggetjudge.calibration.studies.claims import ClaimStudy, LabelledClaim
from nuggetjudge.data.datasets.sets import data_set
from nuggetjudge.data.io.fields import Row, Shape
from nuggetjudge.data.io.rows import read_rows


class ExpertQA(ClaimStudy):
    name = "expertqa"
    data = data_set(name)
    judge_name = "support"

    def claims(self) -> Iterator[LabelledClaim]:
        # The experts' "Incomplete" means that the evidence does not support the claim.
        labels = {"Complete": "full", "Partial": "partial", "Incomplete": "none"}
        path = self.folder / "expertqa_val_test_union.jsonl"
        for number, row in enumerate(
            read_rows(path, Shape("questions", (("question",),)), self.warnings)
        ):
            for run, answer in row.values[row.require(("answers",))].items():
                before = ""
                for index, claim in enumerate(Row(answer, row.where).children(("claims",))):
                    sentence = re.sub(r"\s*\[\d+\]", "", claim.text(("claim_string",)))
                    # Each piece of evidence is a link, and below it the passage if there is one.
                    passages = (piece.partition("\n")[2] for piece in claim.entries(("evidence",)))
                    text = "\n".join(passages).strip()
                    if text and (label := labels.get(claim.text(("support",)))):
                        item = f"s{index}:evidence"
                        yield LabelledClaim(run, str(number), item, sentence, text, label, before)
                    before = sentence
