"""Nuggets without an LLM: the local judge checks and merges the best statements."""

from collections.abc import Sequence

from nuggetjudge.extraction.drafts import Draft, Drafts
from nuggetjudge.extraction.ranking import Candidate
from nuggetjudge.extraction.replies import verdicts
from nuggetjudge.extraction.sources import Material
from nuggetjudge.records.tasks import Classify, Item
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.text.likeness import clash, same_words

_VITAL_SHARE = 2 / 3
"""About as in the lists of NIST's assessors."""
_MOST_COMPARISONS = 2


def draft_locally(material: Material, candidates: Sequence[Candidate], cap: int) -> Work[Drafts]:
    drafts = Drafts()
    kept: dict[int, Draft] = {}
    for place, candidate in enumerate(candidates):
        if len(kept) == cap:
            break
        statement = candidate.statement
        draft = Draft(statement.text, statement.quote, [statement.passage.docid])
        draft.also_in(p.docid for p in material.passages.values() if statement.quote in p.text)
        similar = [kept[other] for other in candidate.like if other in kept]
        if twin := (yield from _twin(draft, similar)):
            drafts.merge(draft, twin)
        elif statement.verbatim or (yield from _label(draft.quote, draft.text)) != "none":
            kept[place] = draft
        else:
            drafts.drop(draft, "unsupported")
    drafts.kept = [kept[place] for place in sorted(kept, key=lambda p: -candidates[p].centrality)]
    for draft in drafts.kept[: round(_VITAL_SHARE * len(kept))]:
        draft.vital = True
    return drafts


def _twin(draft: Draft, similar: Sequence[Draft]) -> Work[Draft | None]:
    """An earlier nugget that says all that this one does."""
    for other in similar[:_MOST_COMPARISONS]:
        if same_words(draft.text, other.text):
            return other
        if (
            not clash(draft.text, other.text)
            and (yield from _label(other.text, draft.text)) == "full"
        ):
            return other
    return None


def _label(text: str, claim: str) -> Work[str]:
    rubric = builtin_rubric("support")
    (outcome,) = yield [Classify(rubric=rubric, text=text, items=(Item(text=claim),))]
    return verdicts(outcome)[0].label
