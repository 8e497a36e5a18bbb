"""Source credibility: how far can what an answer cites be trusted?"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from nuggetjudge.judges.base import (
    Case,
    Display,
    Judge,
    Judged,
    Measure,
    Measures,
    Rounds,
    mean,
    no_answer,
)
from nuggetjudge.judges.credibility.rating import Cited, rate_sources
from nuggetjudge.records.credibility import CREDIBLE_FROM, LOW_BELOW, POLICY, Rating, tier
from nuggetjudge.records.display import Faults
from nuggetjudge.records.errors import Warnings
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import DANGLING, DEAD_LINK, RULE, Judgment, content_hash

_PAGE_OPENING = 8000
"""Characters. Who wrote a page, when and why shows at its start."""
_Source = dict[str, Rating]
"""One source's ratings, by each id under which the answer cites it."""


class CredibilityJudge(Judge):
    name = "credibility"
    measures = (
        Measure("credibility", "The mean rating of the cited sources that have one."),
        Measure("credibility_rated", "The share of the cited sources that are rated.", better=None),
        Measure(
            "credibility_low", "The share of rated sources that are rated low.", better="lower"
        ),
        Measure(
            "credibility_diversity",
            "The chance that two cited sources are of different sites.",
            by_rule=True,
        ),
        Measure(
            "credibility_supported",
            "The share of sentences that a credible source fully backs.",
            optional=True,
        ),
    )
    headline = ("credibility", "credibility_rated")
    display = Display(
        layout="sources",
        title="Sources",
        item_name="Source",
        prompt="How far can this source be trusted on the question?",
        good_from=CREDIBLE_FROM,
        bad_below=LOW_BELOW,
        faults=Faults(
            key="sources", title="Weak sources", about="Cited sources in the lowest tiers."
        ),
    )
    ships_references = True
    answer_is = "claim"
    study = "credibility-expertqa"
    itemwise = False

    @property
    def decided_by(self) -> str | None:
        return None if self.llm else "ratings and rules"

    def prepare(self, inputs: Inputs, options: Any, cache: Path, warnings: Warnings) -> Inputs:
        if options.use_labels:
            return inputs
        return rate_sources(inputs, options.source_policy, options.ratings, cache, warnings)

    def lacks(self, inputs: Inputs) -> str | None:
        if inputs.ratings_hash:
            return None
        return "no answer cites a URL; rate document ids with --source-policy"

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        fetched = "fetched" if inputs.pages else None
        passages = inputs.passages_hash if self.llm else None
        return "+".join(filter(None, [inputs.ratings_hash, passages, fetched]))

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        reason = no_answer(answer) or (None if answer.citations else "the answer cites nothing")
        if reason:
            return [self.fault(self.blank(answer, "no source"), reason)]
        cases = [
            case
            for source in _sources(answer, inputs)
            for case in self._spellings(source, answer, inputs)
        ]
        problem = "the citation is not among the references"
        dangling = dict.fromkeys(c.docid for c in answer.citations if c.dangling)
        return cases + [self.fault(self.blank(answer, d), problem, DANGLING) for d in dangling]

    def _spellings(self, source: _Source, answer: Answer, inputs: Inputs) -> list[Case]:
        """A case for each way in which a source is written. Together they weigh 1."""
        by_item: dict[str, list[str]] = defaultdict(list)
        for docid in source:
            by_item[_item(answer, docid, inputs)].append(docid)
        cases = []
        for item, docids in by_item.items():
            # Passages of one page share an item, and a policy may rate them apart.
            rating = min(
                (source[d] for d in docids), key=lambda r: (r.rater != POLICY, r.value or 0)
            )
            blank = self.blank(answer, item, weight=1 / len(by_item), claim=rating.source)
            page = inputs.pages.get(item)
            if page and page.health == "dead" and not inputs.passage(answer, docids[0]):
                cases.append(self.fault(blank, f"the link is dead: {page.problem}", DEAD_LINK))
            elif self.llm and rating.rater != POLICY and (read := _text(source, answer, inputs)):
                update = {"source": read[0], "content_hash": content_hash(rating.source, read[1])}
                judgment = _rated(blank, rating).model_copy(update=update)
                cases.append(Case(judgment, read[1], inputs.query(answer)))
            else:
                cases.append(Case(_rated(blank, rating)))
        return cases

    def judge(self, answer: Answer, inputs: Inputs) -> Rounds:
        cases = self.cases(answer, inputs)
        judgments = yield from self.ask(cases)
        return [
            judgment if case.text is None else _with_prior(judgment, case.judgment)
            for case, judgment in zip(cases, judgments, strict=True)
        ]

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        known = [(j.value, j.weight) for j in judgments if j.value is not None]
        # The stand-ins by which bounds are found have a value but no label, and stay unrated.
        rated = ((bool(j.label) and j.rater != RULE, j.weight) for j in judgments)
        return {
            "credibility": mean(known),
            "credibility_rated": mean(rated),
            "credibility_low": mean((value < LOW_BELOW, weight) for value, weight in known),
        }

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        sources = [] if no_answer(answer) else _sources(answer, inputs)
        sites = Counter(next(iter(source.values())).site for source in sources)
        same = sum(number**2 for number in sites.values()) / len(sources) ** 2 if sources else 1
        return {"credibility_diversity": 1.0 - same} | self._supported(answer, inputs, judged)

    def shown(self, judgment: Judgment, answer: Answer, inputs: Inputs) -> Case:
        return replace(super().shown(judgment, answer, inputs), asked=judgment.item)

    def _supported(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        if not judged.get("support"):
            return {}
        values = {j.item: j.value for j in judged.get(self.name, ())}
        by_sentence: dict[str, list[bool | None]] = defaultdict(list)
        for support in judged["support"]:
            sentence, _, docid = support.item.partition(":")
            value = values.get(_item(answer, docid, inputs))
            # Support that no source can be named for leaves only the answer's best one possible.
            if docid == "?" and docid not in values:
                value = max((v for v in values.values() if v is not None), default=None)
            tests = (
                None if support.value is None else support.value == 1,
                None if value is None else value >= CREDIBLE_FROM,
            )
            by_sentence[sentence].append(False if False in tests else tests[0] and tests[1])
        decided = [any(found) for found in by_sentence.values() if any(found) or None not in found]
        # Sentences that fail by rule would alone give 0, where in truth it is unknown.
        asked = {j.item.partition(":")[0] for j in judged["support"] if j.rater != RULE}
        if asked and all(None in by_sentence[s] and not any(by_sentence[s]) for s in asked):
            return {"credibility_supported": None}
        return {"credibility_supported": mean((passed, 1) for passed in decided)}


def _item(answer: Answer, docid: str, inputs: Inputs) -> str:
    return inputs.url(answer, docid) or docid


def _sources(answer: Answer, inputs: Inputs) -> list[_Source]:
    by_item: dict[str, str] = {}
    sources: dict[str, _Source] = defaultdict(dict)
    for docid in dict.fromkeys(c.docid for c in answer.citations if not c.dangling):
        cited = Cited.by(answer, docid, inputs)
        rating = inputs.ratings[cited.key]
        sources[by_item.setdefault(cited.url or docid, rating.source)][docid] = rating
    return list(sources.values())


def _text(source: _Source, answer: Answer, inputs: Inputs) -> tuple[str, str] | None:
    """Where a source's text comes from, and its opening. The run's own is the last choice."""
    found = [read for docid in sorted(source) if (read := inputs.passage(answer, docid))]
    found = [read for read in found if read[0] != "run"] or found
    text = "\n\n".join(dict.fromkeys(passage.shown for _, passage in found))
    return (found[0][0], text[:_PAGE_OPENING]) if text.strip() else None


def _rated(blank: Judgment, rating: Rating) -> Judgment:
    if rating.value is None:
        return blank.unjudged("unavailable", rating.reason)
    return blank.labelled(tier(rating.value), rating.value, rating.rater, reason=rating.reason)


def _with_prior(page: Judgment, prior: Judgment) -> Judgment:
    """A page writes its own text, so it moves its site's rating only half way."""
    if page.value is None or prior.value is None:
        return page
    value = round((page.value + prior.value) / 2, 4)
    reason = f"{prior.reason} ({prior.value:g}); the page is {page.label}: {page.reason}"
    rater = f"{prior.rater}+{page.rater}"
    return page.labelled(tier(value), value, rater, reason=reason, probabilities=None)
