"""The model searches a corpus, reads, notes what is lacking, and searches again."""

from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.sources import Material
from nuggetjudge.extraction.with_llm import WINDOW, RunningList, verdicts
from nuggetjudge.records.extraction import SearchStep, TopicNuggets
from nuggetjudge.records.tasks import Generate
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.text.likeness import term_set

_SIDES, _QUERIES_A_STEP, _HITS = 4, 2, WINDOW // 2


def by_searching(material: Material, corpus: Corpus, cap: int, budget: int) -> Work[TopicNuggets]:
    nuggets = RunningList(material, cap)
    steps: list[SearchStep] = []
    asked: list[str] = []
    stopped = "the step budget ended"
    while len(steps) < budget:
        task = Generate(
            rubric=builtin_rubric("search_planning"),
            text="\n".join(draft.text for draft in nuggets.drafts) or "None yet.",
            query=material.query,
            material=(("searches_made", "\n".join(asked) or "None yet."),),
            limit=_SIDES,
        )
        (outcome,) = yield [task]
        sides = [side for side in verdicts(outcome) if side.claim]
        lacking = {term_set(s.claim or ""): s.claim or "" for s in sides if s.label == "lacking"}
        made = set(map(term_set, asked))
        queries = [query for key, query in lacking.items() if key not in made][:_QUERIES_A_STEP]
        if not steps:  # Whatever the model's plan, the question itself is searched.
            queries = [*dict.fromkeys([material.query, *queries])][:_QUERIES_A_STEP]
        asked += queries
        hits = {p.docid: p for q in queries for p in corpus.search(q, _HITS, material.passages)}
        material.passages |= hits
        new = yield from nuggets.read([*hits.values()])
        notes = {side.claim or "": f"{side.label}: {side.reason}" for side in sides}
        steps.append(SearchStep(sides=notes, queries=(*queries,), read=(*hits,), new_nuggets=new))
        if not new and len(steps) > 1:
            stopped = "nothing new came" if lacking else "no side of the question lacks evidence"
            break
    result = yield from nuggets.finish()
    return result.model_copy(update={"steps": tuple(steps), "stopped": stopped})
