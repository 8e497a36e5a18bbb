"""Faithfulness: do the contexts that the system was given back each sentence of its answer?"""

from collections.abc import Mapping, Sequence

from nuggetjudge.judges.base import Case, Display, Judged, Measure, Measures, Rounds, mean, strict
from nuggetjudge.judges.grounding import GroundingJudge, claims, declines
from nuggetjudge.judges.support import SupportJudge
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.display import Faults
from nuggetjudge.records.errors import Warnings, count, some
from nuggetjudge.records.inputs import Answer, Inputs, Passage
from nuggetjudge.records.judgment import CONTRADICTED, RULE, Judgment
from nuggetjudge.records.summary import Mean

NO_CLAIMS = "no answer claims anything"
NO_CONTEXTS = "the row gives no contexts"
NOTHING_RETRIEVED = "the row's list of contexts is empty"


def joined(contexts: Sequence[Passage]) -> str:
    return "\n\n".join(dict.fromkeys(context.shown for context in contexts if context.text))


def sources(answer: Answer, inputs: Inputs, sentence: int) -> Sequence[Passage] | None:
    """The contexts, or for an answer without any, the text of all that it lists or cites."""
    if answer.contexts is not None:
        return answer.contexts_at(sentence)
    cited = (citation.docid for citation in answer.citations if not citation.dangling)
    docids = dict.fromkeys([*answer.sources, *cited, *answer.passages])
    return [found[1] for docid in docids if (found := inputs.passage(answer, docid))] or None


class FaithfulnessJudge(GroundingJudge):
    name = "faithfulness"
    measures = (
        Measure(
            "faithfulness",
            "The mean credit of the sentences that claim something, against all contexts.",
            linear=True,
            absent=NO_CLAIMS,
        ),
        Measure(
            "faithfulness_strict",
            "The share of those sentences that the contexts back in full.",
            linear=True,
            strict=True,
            absent=NO_CLAIMS,
        ),
        Measure(
            "contradiction_rate",
            "The share of those sentences that the contexts contradict.",
            better="lower",
            absent=NO_CLAIMS,
        ),
        Measure(
            "decline_rate",
            "The share of answers that claim nothing. They have no faithfulness.",
            better="lower",
            by_rule=True,
        ),
        Measure(
            "no_claim_rate",
            "The share of sentences that claim nothing, and so are not judged.",
            better=None,
            by_rule=True,
        ),
        Measure(
            "miscited_rate",
            "The share of claims that the contexts back, and the passages that they cite do not.",
            better="lower",
            optional=True,
        ),
    )
    headline = ("faithfulness", "decline_rate")
    display = Display(
        layout="sentences",
        title="Sentences against the contexts",
        item_name="Sentence",
        prompt="Do the contexts back this sentence?",
        hidden_labels=(CONTRADICTED,),
        faults=Faults(
            key="unfaithful",
            title="Claims that the contexts do not back",
            about="Sentences that the system made up, or that its contexts contradict.",
        ),
    )
    study = "ragtruth"

    def lacks(self, inputs: Inputs) -> str | None:
        if inputs.limits:
            return "it reads the contexts in a run's own file, which a benchmark ignores"
        found = survey(inputs)
        if found.contexts or found.passages or (found.cites and (inputs.passages or inputs.pages)):
            return None
        return "no answer has contexts; name their column with --columns contexts=NAME"

    def on_request_only(self, inputs: Inputs) -> str | None:
        found = survey(inputs)
        if found.contexts and (
            not (found.cites and (found.passages or inputs.passages or inputs.pages))
            or any(
                a.contexts and not a.citations and any(claims(a, inputs)) for a in inputs.answers
            )
        ):
            return None
        return "the answers cite their sources" if found.cites else "the answers have no contexts"

    def check(self, inputs: Inputs, topics: Sequence[str], warnings: Warnings) -> None:
        wanted, empty, skipped = set(topics), [], 0
        for answer in (answer for answer in inputs.answers if answer.topic in wanted):
            claiming = sum(1 for _ in claims(answer, inputs))
            skipped += len(answer.sentences or ()) - claiming
            if claiming and answer.contexts == ():
                empty.append(f"{answer.run} {answer.topic}")
        if empty:
            warnings.add(
                f"{self.name}: {count(len(empty), 'answer')} scoring 0 for an empty list of "
                f"contexts: {some(empty)}. If the contexts were not logged, leave the field out."
            )
        if skipped:
            warnings.add(
                f"{self.name}: {count(skipped, 'sentence')} claiming nothing, and so not judged.",
                minor=True,
            )

    def against(self, blank: Judgment, index: int, answer: Answer, inputs: Inputs) -> Case:
        if (contexts := sources(answer, inputs, index)) is None:
            return Case(blank.unjudged("unavailable", NO_CONTEXTS))
        if not contexts:
            return self.fault(blank, NOTHING_RETRIEVED)
        if text := joined(contexts):
            return Case(blank, text)
        return Case(blank.unjudged("unavailable", "the contexts have no text"))

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        judgments = yield from super().judge(answer, inputs)
        return [self._placed(judgment, answer, inputs) for judgment in judgments]

    def _placed(self, judgment: Judgment, answer: Answer, inputs: Inputs) -> Judgment:
        """Name the context that holds the evidence, and whether the sentence cites it."""
        if judgment.value is None or judgment.rater == RULE:
            return judgment
        index = int(judgment.item[1:])
        cited = {c.docid for c in (answer.sentences or ())[index].citations if not c.dangling}
        # A link to something that the system was not given excuses no claim.
        given = cited if answer.contexts is None else cited & answer.passages.keys()
        if judgment.value < 1 and not all(inputs.passage(answer, docid) for docid in given):
            reason = "a passage that it cites has no text, and the others do not back it"
            return judgment.unjudged("unavailable", reason, flags=(), unsupported=())
        evidence, contexts = judgment.evidence, sources(answer, inputs, index) or ()
        holding = [context.docid for context in contexts if evidence and evidence in context.shown]
        if not holding or not (judgment.value or CONTRADICTED in judgment.flags):
            return judgment
        note = f"the evidence is in context {min(cited.intersection(holding), default=holding[0])}"
        if cited and cited.isdisjoint(holding):
            note += ", which the sentence does not cite"
        reason = "; ".join(filter(None, [(judgment.reason or "").rstrip("."), note]))
        return judgment.model_copy(update={"reason": reason})

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        credits = [judgment.value for judgment in judgments if judgment.value is not None]
        return {
            "faithfulness": mean((credit, 1) for credit in credits),
            "faithfulness_strict": mean((strict(credit), 1) for credit in credits),
        }

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        judgments = [judgment for judgment in judged.get(self.name, ()) if judgment.claim]
        known = [judgment for judgment in judgments if judgment.value is not None]
        sentences = len(answer.sentences or ())
        cited: dict[str, float] = {}
        for found in judged.get(SupportJudge.name, ()):
            sentence, _, docid = found.item.partition(":")
            if docid and found.value is not None:
                cited[sentence] = max(cited.get(sentence, 0), found.value)
        miscited = ((j.value == 1 and cited.get(j.item, 1) == 0, 1) for j in known)
        return {
            # An unjudged item that was set to its worst has no label.
            "contradiction_rate": mean(
                (CONTRADICTED in j.flags or not (j.label or j.value), 1) for j in known
            ),
            "decline_rate": float(not judgments and declines(answer, inputs)),
            "no_claim_rate": 1 - len(judgments) / sentences if sentences else None,
            "miscited_rate": mean(miscited) if cited else None,
        }

    def warn(self, means: Mapping[str, Mapping[str, Mean]], warnings: Warnings) -> None:
        rates = {run: share(found, "decline_rate") for run, found in means.items()}
        if runs := [f"{run} {rate:.0%}" for run, rate in rates.items() if rate]:
            warnings.add(
                f"{self.name}: answers that decline are left out of its mean, so read it with "
                f"decline_rate: {some(runs)}."
            )

    def findings(self, means: Mapping[str, Mean]) -> list[str]:
        backed = share(means, "faithfulness_strict")
        if backed is None:
            return []
        line = f"The contexts fully back {backed:.0%} of an answer's claims on average"
        if contradicted := share(means, "contradiction_rate"):
            line += f", and contradict {contradicted:.0%}"
        if miscited := share(means, "miscited_rate"):
            line += f"; {miscited:.0%} are backed, but cite the wrong passage"
        return [f"{line}."]


def share(means: Mapping[str, Mean], measure: str) -> float | None:
    return means[measure].value if measure in means else None
