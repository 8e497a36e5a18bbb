"""Two runs' answers to one topic, side by side, for a preference."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from heapq import nsmallest
from itertools import combinations
from pathlib import Path

from nuggetjudge.data import journal
from nuggetjudge.data.answers.ranked import SHOWN_DEPTH
from nuggetjudge.judges.pairwise import PAIRWISE
from nuggetjudge.labelling.deck import Card, Choice, Deck, Panel
from nuggetjudge.records.base import digest
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.records.labelling import Wins
from nuggetjudge.results.scores import Scores

_WIN, _TIE, _LOSS = ("win", 1.0), ("tie", 0.5), ("loss", 0.0)
_SNIPPET = 400
_INSTRUCTIONS = (
    "Choose the answer that would better serve the person who asked: more correct, more complete "
    "and clearer. Length alone is no merit. The sides are drawn anew for each pair."
)
_FOR_LISTS = (
    "Choose the results that would better serve the person who searched: more of them relevant, "
    "and the best nearer the top. The sides are drawn anew for each pair."
)


def side_text(answer: Answer, inputs: Inputs) -> str:
    """All that one side shows."""
    if answer.ranking is None:
        return answer.text.strip()
    known, entries = inputs.passages.get(answer.topic, {}), []
    for rank, docid in enumerate(answer.ranking[:SHOWN_DEPTH], 1):
        entry = f"{rank}. {docid}"
        if passage := known.get(docid):
            title, text = (" ".join(part.split()) for part in (passage.title, passage.text))
            entry = f"{rank}. {title or docid}\n{text[:_SNIPPET]}{'…' * (len(text) > _SNIPPET)}"
        entries.append(entry)
    return "\n\n".join(entries)


def pairs_deck(
    folder: Path, runs: Sequence[str] | None, size: int, rater: str, warnings: Warnings
) -> Deck:
    inputs = Scores.load(folder).inputs
    chosen = set(runs or inputs.runs)
    if unknown := chosen - set(inputs.runs):
        fix = f"There are {some(inputs.runs, 20)}"
        raise InputError(f"there is no run '{min(unknown)}'", where=str(folder), fix=fix)
    by_topic: dict[str, list[Answer]] = defaultdict(list)
    for answer in sorted(inputs.answers, key=lambda answer: answer.run):
        wanted = inputs.topics is None or answer.topic in inputs.topics
        if wanted and answer.run in chosen and (answer.ranking or answer.text.strip()):
            by_topic[answer.topic].append(answer)
    drawn = nsmallest(
        (size * len(chosen) + 1) // 2,
        (pair for answers in by_topic.values() for pair in combinations(answers, 2)),
        key=lambda pair: digest([pair[0].topic, pair[0].run, pair[1].run]),
    )
    if not drawn:
        problem = "--pairs needs two runs that answer the same topic"
        raise InputError(problem, where=str(folder), fix="Score them into one folder")
    if absent := sum(len(chosen) - len(answers) for answers in by_topic.values()):
        warnings.add(f"{count(absent, 'answer')} empty or missing, and so in no pair.")
    noun, instructions = ("List", _FOR_LISTS) if drawn[0][0].ranking else ("Answer", _INSTRUCTIONS)
    choices = Choice("left", f"{noun} A"), Choice("tie", "Neither"), Choice("right", f"{noun} B")
    cards = [_card(first, second, inputs, rater, choices) for first, second in drawn]
    if drawn[0][0].ranking and not (inputs.passages and any(map(inputs.query, inputs.answers))):
        warnings.add("For the queries and the documents' text, score with --topics and --passages.")
    prompt = f"Which {noun.lower()} is better?"
    return Deck(journal.PREFERENCES, prompt, instructions, choices, cards)


def _card(
    first: Answer, second: Answer, inputs: Inputs, rater: str, choices: Sequence[Choice]
) -> Card:
    # Sides differ between raters, or a shared leaning to the left would pass for agreement.
    swapped = int(digest(["side", rater, first.topic, first.run, second.run]), 16) % 2
    texts = side_text(first, inputs), side_text(second, inputs)
    place = Judgment(
        run=first.run,
        other_run=second.run,
        item=second.run,
        topic=first.topic,
        judge=PAIRWISE,
        status="unavailable",
        order="other_first" if swapped else "run_first",
        content_hash=content_hash(*texts),
    )
    left, right = texts[::-1] if swapped else texts
    unworded = f"Topic {first.topic}" if first.ranking else ""
    outcomes = (_LOSS, _TIE, _WIN) if swapped else (_WIN, _TIE, _LOSS)
    return Card(
        place,
        inputs.query(first) or inputs.query(second) or unworded,
        (Panel(choices[0].meaning, left), Panel(choices[2].meaning, right)),
        {choice.name: outcome for choice, outcome in zip(choices, outcomes, strict=True)},
    )


def wins_by_run(preferences: Sequence[Judgment]) -> tuple[Wins, ...]:
    raters = Counter(judgment.key for judgment in preferences)
    tally: dict[str, dict[float, float]] = defaultdict(lambda: defaultdict(float))
    for judgment in preferences:
        value = judgment.value or 0
        for run, outcome in ((judgment.run, value), (judgment.other_run, 1 - value)):
            tally[run or ""][outcome] += 1 / raters[judgment.key]
    found = (Wins(run=run, wins=n[1], ties=n[0.5], losses=n[0]) for run, n in tally.items())
    return tuple(sorted(found, key=lambda wins: (-wins.share, wins.run)))
