"""Source credibility: how far can what an answer cites be trusted?"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from nuggetjudge.judges.base import Case, Judge, Measures, Rounds, mean, no_answer
from nuggetjudge.judges.credibility.rating import Cited
from nuggetjudge.records.credibility import CREDIBLE_FROM, LOW_BELOW, POLICY, Rating, tier
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import DANGLING, DEAD_LINK, RULE, Judgment, content_hash

_PAGE_OPENING = 8000
"""Characters. Who wrote a page, when and why shows at its start."""
_Source = dict[str, Rating]
"""One source's ratings, by each id under which the answer cites it."""


class CredibilityJudge(Judge):
    name = "credibility"
    protocol = 1
    measures = ("credibility", "credibility_rated", "credibility_low", "credibility_diversity")
    headline = ("credibility", "credibility_rated")
    answer_is = "claim"
    lower_is_better = ("credibility_low",)
    study = "credibility-expertqa"
    itemwise = False
    linear = False

    @property
    def decided_by(self) -> str | None:
        return None if self.llm else "ratings and rules"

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

    def measures_by_rule(self, answer: Answer, inputs: Inputs) -> Measures:
        sources = [] if no_answer(answer) else _sources(answer, inputs)
        sites = Counter(next(iter(source.values())).site for source in sources)
        same = sum(number**2 for number in sites.values()) / len(sources) ** 2 if sources else 1
        return {"credibility_diversity": 1.0 - same}

    def measures_with(
        self, answer: Answer, inputs: Inputs, judged: Mapping[str, Sequence[Judgment]]
    ) -> Measures:
        if not judged.get("support"):
            return {}
        values = {j.item: j.value for j in judged[self.name]}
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
        decided = [any(own) for own in by_sentence.values() if any(own) or None not in own]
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
