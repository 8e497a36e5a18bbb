"""Studies of sets that label a claim against a text."""

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from nuggetjudge.calibration.studies.items import ItemStudy, LabelledAnswer
from nuggetjudge.judges.base import Case
from nuggetjudge.records.inputs import Answer
from nuggetjudge.records.judgment import INPUT_LABELS, content_hash


@dataclass(frozen=True)
class LabelledClaim:
    run: str
    topic: str
    item: str
    claim: str
    text: str
    label: str
    context: str = ""
    """What precedes the claim."""
    query: str = ""
    group: str = ""


class ClaimStudy(ItemStudy):
    measures: ClassVar[tuple[str, ...] | None] = ()
    topic_prefix: ClassVar[str | None] = None
    """Engines know a topic as `PREFIX:TOPIC`, since sets share ids. The default is the name."""

    @abstractmethod
    def claims(self) -> Iterable[LabelledClaim]: ...

    def labelled_answers(self) -> list[LabelledAnswer]:
        answers: dict[tuple[str, str], LabelledAnswer] = {}
        credits = self.judge.rubric.credits
        for found in self.claims():
            blank = self.judge.blank(
                Answer(run=found.run, topic=found.topic),
                found.item,
                claim=found.claim,
                content_hash=content_hash(found.claim, found.text),
            )
            case = Case(
                blank,
                found.text,
                found.query,
                found.context,
                given=found.label,
                known_as=f"{self.topic_prefix or self.name}:{found.topic}",
            )
            if not found.claim:
                case = self.judge.fault(blank, "the sentence is empty")
            empty = LabelledAnswer([], [], found.group)
            answer = answers.setdefault((found.run, found.topic), empty)
            answer.cases.append(case)
            answer.human.append(blank.labelled(found.label, credits[found.label], INPUT_LABELS))
        return [answers[key] for key in sorted(answers)]
