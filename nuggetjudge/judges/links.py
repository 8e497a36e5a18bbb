"""Link health: do the cited addresses lead to pages?"""

from collections import Counter
from collections.abc import Sequence

from nuggetjudge.judges.base import Case, Display, Judge, Judged, Measure, Measures, mean, no_answer
from nuggetjudge.records.display import Faults
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.text.urls import page_of

_RATER = "fetch"
_LABELS = {"ok": "alive", "dead": "dead"}


class LinkJudge(Judge):
    name = "links"
    measures = (
        Measure("link_alive", "The share of answered links that lead to a page."),
        Measure("link_dead", "The share of answered links that lead to none.", better="lower"),
        Measure(
            "link_blocked",
            "The share of links that may not be fetched.",
            better="lower",
            by_rule=True,
        ),
        Measure(
            "link_failed", "The share of links that gave no reply.", better="lower", by_rule=True
        ),
    )
    display = Display(
        layout="sources",
        title="Links",
        faults=Faults(
            key="dead", title="Dead links", about="Cited addresses that lead to no page."
        ),
    )
    labelled = False
    answer_is = "claim"
    itemwise = False

    @property
    def decided_by(self) -> str:
        return "the sites' replies"

    def lacks(self, inputs: Inputs) -> str | None:
        return (
            None
            if inputs.pages or inputs.limits
            else "no cited page is fetched; get them with --fetch"
        )

    def references_hash(self, inputs: Inputs, topics: Sequence[str]) -> str:
        # A hash of the pages would depend on what the runs cite.
        return "fetched"

    def cases(self, answer: Answer, inputs: Inputs) -> list[Case]:
        if not answer.citations:
            reason = no_answer(answer) or "the answer cites nothing"
            return [self.fault(self.blank(answer, ""), reason)]
        cases = []
        for url, weight in _links(answer, inputs).items():
            page = inputs.pages[url]
            judgment = self.blank(answer, url, weight=weight, content_hash=content_hash(url, ""))
            if label := _LABELS.get(page.health):
                credit = float(page.health == "ok")
                judgment = judgment.labelled(label, credit, _RATER, reason=page.problem)
            else:
                judgment = judgment.unjudged("unavailable", page.problem or page.health)
            cases.append(Case(judgment))
        return cases

    def measure(self, judgments: Sequence[Judgment]) -> Measures:
        known = [(j.value, j) for j in judgments if j.value is not None]
        return {
            "link_alive": mean((value, j.weight) for value, j in known),
            "link_dead": mean((1 - value if j.item else 0, j.weight) for value, j in known),
        }

    def measure_answer(self, answer: Answer, inputs: Inputs, judged: Judged) -> Measures:
        links = _links(answer, inputs)
        return {
            f"link_{health}": mean(
                (inputs.pages[url].health == health, links[url]) for url in links
            )
            for health in ("blocked", "failed")
        }


def _links(answer: Answer, inputs: Inputs) -> dict[str, float]:
    """Each URL as cited, with a weight such that a page counts once however it is spelt."""
    cited = (inputs.url(answer, c.docid) for c in answer.citations if not c.dangling)
    pages = {url: page_of(url) for url in cited if url in inputs.pages}
    spellings = Counter(pages.values())
    return {url: 1 / spellings[page] for url, page in pages.items()}
