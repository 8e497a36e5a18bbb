"""The model searches a corpus, reads, notes what is lacking, and searches again."""

from nuggetjudge.extraction.corpus import Corpus
from nuggetjudge.extraction.drafts import Drafts
from nuggetjudge.extraction.replies import verdicts
from nuggetjudge.extraction.sources import Material
from nuggetjudge.extraction.with_llm import WINDOW, RunningList
from nuggetjudge.records.extraction import SearchStep
from nuggetjudge.records.tasks import Generate
from nuggetjudge.rubrics import builtin_rubric
from nuggetjudge.scoring.ask import Work
from nuggetjudge.text.likeness import term_set

_ASPECTS, _QUERIES_A_STEP, _HITS = 4, 2, WINDOW // 2


def search_with_llm(material: Material, corpus: Corpus, cap: int, max_steps: int) -> Work[Drafts]:
    running = RunningList(material, cap)
    steps = running.drafts.steps
    asked: list[str] = []
    stopped = "the step budget ended"
    while len(steps) < max_steps:
        task = Generate(
            rubric=builtin_rubric("search_planning"),
            text=running.drafts.listed(),
            query=material.query,
            material=(("searches_made", "\n".join(asked) or "None yet."),),
            limit=_ASPECTS,
        )
        (outcome,) = yield [task]
        aspects = {entry.claim: entry for entry in verdicts(outcome) if entry.claim}
        lacking = {term_set(q): q for q, entry in aspects.items() if entry.label == "lacking"}
        made = set(map(term_set, asked))
        queries = [query for key, query in lacking.items() if key not in made][:_QUERIES_A_STEP]
        if not steps:  # Whatever the model's plan, the question itself is searched.
            queries = [*dict.fromkeys([material.query, *queries])][:_QUERIES_A_STEP]
        asked += queries
        hits = {p.docid: p for q in queries for p in corpus.search(q, _HITS, material.passages)}
        material.passages |= hits
        new = yield from running.read([*hits.values()])
        notes = {query: f"{entry.label}: {entry.reason}" for query, entry in aspects.items()}
        steps.append(SearchStep(sides=notes, queries=(*queries,), read=(*hits,), new_nuggets=new))
        if not new and len(steps) > 1:
            stopped = "nothing new came" if lacking else "no aspect of the question lacks evidence"
            break
    running.drafts.stopped = stopped
    return (yield from running.check())
