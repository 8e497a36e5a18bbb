"""Citation support: do the cited passages back the sentences that cite them?"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from nuggetjudge.judges.base import (
    Case,
    Display,
    Judge,
    Judged,
    Measure,
    Measures,
    mean,
    no_answer,
    strict,
)
from nuggetjudge.judges.survey import survey
from nuggetjudge.records.inputs import MARKED_UNJUDGED, Answer, Citation, Inputs
from nuggetjudge.records.judgment import (
    ALL_UNJUDGED,
    DANGLING,
    DEAD_LINK,
    EXCERPTED,
    RULE,
    Judgment,
    content_hash,
)
from nuggetjudge.text.excerpts import excerpt
from nuggetjudge.text.words import length

_KINDS = {
    "precision": "The mean credit of the sentences that cite",
    "recall": "The mean credit of all sentences, the uncited at 0",
}
_CREDITS = tuple(
    Measure(
        f"support_{kind}{scope}{suffix}",
        f"{meaning}, by {citations}.{note}",
        linear=True,
        strict=bool(suffix),
        limited_by="min_support" if kind + scope + suffix == "recall" else None,
    )
    for scope, citations in (("", "their first citation"), ("_all", "all their citations"))
    for suffix, note in (("", ""), ("_strict", " Only full credit counts."))
    for kind, meaning in _KINDS.items()
)


class SupportJudge(Judge):
    name = "support"
    measures = (
        *_CREDITS,
        Measure(
            "supported_words",
            "Support recall, with each sentence weighed by its words.",
            optional=True,
            benchmark_only=True,
            limited_by="min_support",
        ),
        Measure(
            "copied_share",
            "The share of the answer's words that are copied from the passages.",
            better="lower",
            optional=True,
            by_rule=True,
            benchmark_only=True,
            limited_by="max_copied",
        ),
    )
    headline = ("support_precision", "support_recall")
    display = Display(
        layout="citations", item_name="Sentence", prompt="Does the passage back this sentence?"
    )
    reference = "passages"
    answer_is = "claim"
    study = "trec-rag-2024-support"

    def lacks(self, inputs: Inputs) -> str | None:
        if inputs.passages_hash or inputs.pages or inputs.limits or survey(inputs).passages:
            return None
        return "no cited text is at hand; give it with --passages, or get links with --fetch"

    def on_request_only(self, inputs: Inputs) -> str | None:
        found = survey(inputs)
        return (
            "the answers have contexts and cite nothing"
            if found.contexts and not found.cites
            else None
        )

    def has_labels(self, inputs: Inputs) -> bool:
        return survey(inputs).citation_labels

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        given = inputs.passages_hash or "in-run"
        return f"{given}+fetched" if inputs.pages else given

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        if not (listed := answer.sentences):
            reason = no_answer(answer) or "the answer states nothing"
            return [self.fault(self.blank(answer, "s0:"), reason)]
        placed = any(sentence.citations for sentence in listed)
        cases = []
        for index, sentence in enumerate(listed):
            if sentence.repeated:
                continue
            if answer.unplaced and not placed:
                unknown = self.blank(answer, f"s{index}:?", claim=sentence.text)
                reason = "the answer does not say which sentence cites which source"
                cases.append(Case(unknown.unjudged("unavailable", reason)))
            elif not sentence.citations:
                uncited = self.blank(answer, f"s{index}:", claim=sentence.text)
                cases.append(self.fault(uncited, "the sentence cites nothing"))
            for position, citation in enumerate(sentence.citations):
                item = f"s{index}:{citation.docid}"
                judgment = self.blank(answer, item, claim=sentence.text, position=position)
                case = self._cited(judgment, citation, answer, inputs)
                before = listed[index - 1].text if index else ""
                cases.append(replace(case, context=before, given=citation.label))
        return cases

    def _cited(
        self, judgment: Judgment, citation: Citation, answer: Answer, inputs: Inputs
    ) -> Case:
        if citation.dangling:
            return self.fault(judgment, "the citation is not among the references", DANGLING)
        if not judgment.claim:
            return self.fault(judgment, "the sentence is empty")
        if found := inputs.passage(answer, citation.docid):
            source, passage = found
            long = (source == "fetched" or passage.document) and not self.engine.searches
            text = excerpt(passage.shown, judgment.claim) if long else passage.shown
            hashed = content_hash(judgment.claim, passage.shown)
            flags = () if text == passage.shown else (EXCERPTED,)
            update = {"source": source, "content_hash": hashed, "flags": flags}
            material = (("answer", answer.prose),) if self.engine.searches else ()
            return Case(judgment.model_copy(update=update), text, material=material)
        page = inputs.pages.get(inputs.url(answer, citation.docid))
        if page and page.health == "dead":
            return self.fault(judgment, f"the link is dead: {page.problem}", DEAD_LINK)
        reason = page.problem if page else None
        return Case(judgment.unjudged("unavailable", reason or "the cited passage has no text"))

    def from_labels(self, answer: Answer, inputs: Inputs) -> list[Judgment]:
        judgments = super().from_labels(answer, inputs)
        if {citation.label for citation in answer.citations} != {MARKED_UNJUDGED}:
            return judgments
        flagged = {"flags": (ALL_UNJUDGED,)}
        return [j if j.rater == RULE else j.model_copy(update=flagged) for j in judgments]

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        """Recall by words, so that one huge sentence cannot hide among short supported ones."""
        if inputs.limits is None:
            return {}
        firsts = [j for j in judged.get(self.name, ()) if not j.position]
        weighed = ((j.value, max(length(j.claim or ""), 1)) for j in firsts if j.value is not None)
        return {"supported_words": mean(weighed), "copied_share": answer.copied}

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        if any(ALL_UNJUDGED in j.flags and j.value is None for j in judgments):
            return {measure.name: 0.0 for measure in _CREDITS}
        cited: dict[str, list[float | None]] = defaultdict(list)
        uncited = 0
        for judgment in sorted(judgments, key=lambda judgment: judgment.position or 0):
            sentence, _, docid = judgment.item.partition(":")
            if docid:
                cited[sentence].append(judgment.value)
            else:
                uncited += 1
        scores: Measures = {}
        for scope, citations in (("", slice(1)), ("_all", slice(None))):
            judged = [[v for v in values[citations] if v is not None] for values in cited.values()]
            judged = [values for values in judged if values]
            # The uncited sentences alone would give recall 0, where in truth it is unknown.
            unknown = bool(cited) and not judged
            for suffix, credit in (("", float), ("_strict", strict)):
                total = sum(sum(map(credit, values)) / len(values) for values in judged)
                for kind, size in (("precision", len(judged)), ("recall", len(judged) + uncited)):
                    name = f"support_{kind}{scope}{suffix}"
                    scores[name] = None if unknown else total / max(size, 1)
        return scores
