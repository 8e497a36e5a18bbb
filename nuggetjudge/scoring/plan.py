"""Decide which judges run, and on which topics."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nuggetjudge.engines.base import Engine
from nuggetjudge.judges.base import Judge, Rounds, Traits
from nuggetjudge.judges.survey import answer_at, survey
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.inputs import Answer, Inputs


@dataclass(frozen=True)
class Assignment:
    """A judge, and the topics over which it averages every run."""

    judge: Judge
    topics: tuple[str, ...]

    def answers(self, inputs: Inputs) -> Iterator[Answer]:
        return (answer_at(inputs, run, t) for run in survey(inputs).runs for t in self.topics)

    def rounds(self, inputs: Inputs) -> list[Rounds]:
        return [self.judge.judge(answer, inputs) for answer in self.answers(inputs)]


def traits_of(engine: Engine | None) -> Traits:
    if engine is None:
        return Traits()
    first = getattr(engine, "first", engine)
    relations = tuple(first.relations or ())
    return Traits(
        first.name, engine.llm, first.baseline, engine.threshold, relations, engine.searches
    )


def plan(
    judges: Sequence[Judge],
    inputs: Inputs,
    engine: Engine | None,
    only: Sequence[str] | None,
    warnings: Warnings,
) -> list[Assignment]:
    """Without an engine, the judges run on the labels in the input."""
    chosen, skipped = [], []
    reads = "rankings" if survey(inputs).ranked else "answers"
    if reads == "answers" and (inputs.retrieval_measures or inputs.grade_holes):
        warnings.add("--measures and --grade-holes are for ranked lists, and these are answers.")
    for judge in judges:
        demanded = judge.name in only if only else judge.is_asked_for(inputs)
        if only and not demanded and (inputs.limits or judge.part_of not in only):
            reason: str | None = "not in the benchmark" if inputs.limits else "not named in --only"
        elif judge.reads != reads:
            reason = f"the runs are {'answers, not ' * (reads == 'answers')}ranked lists"
        elif engine is None:
            reason = None if judge.has_labels(inputs) else "--use-labels finds no labels for it"
        elif (reason := judge.lacks(inputs)) is None:
            reason = None if demanded else judge.on_request_only(inputs)
        elif judge.has_labels(inputs):
            reason += ", or score the input's own labels with --use-labels"
        if reason is None:
            chosen.append(judge)
        elif demanded:
            problem = f"the judge {judge.name} cannot run: {reason}"
            raise InputError(problem, where=judge.origin)
        else:
            skipped.append((judge, reason))
    if not chosen:
        why = (f"{j.name}: {why}" for j, why in skipped if j.reads == reads and not j.part_of)
        raise InputError(f"no judge can run ({'; '.join(why)})")
    _announce(chosen, engine)
    for judge, reason in skipped:
        log.debug("%s: skipped, %s", judge.name, reason)
    if engine:
        for judge in chosen:
            check_engine(judge, engine, warnings)
    notes: dict[str, list[str]] = defaultdict(list)
    assignments = [Assignment(judge, _topics(judge, inputs, notes, warnings)) for judge in chosen]
    for note, names in notes.items():
        warnings.add(f"{', '.join(names)}: {note}")
    for assignment in assignments:
        assignment.judge.check(inputs, assignment.topics, warnings)
    return assignments


def _announce(judges: Sequence[Judge], engine: Engine | None) -> None:
    asked = engine.name + " (a baseline)" * engine.baseline if engine else "the labels in the input"
    by_rater = defaultdict(list)
    for judge in judges:
        by_rater[judge.decided_by or asked].append(judge.name)
    for rater, names in by_rater.items():
        log.info("%s: judged by %s", ", ".join(names), rater)


def check_engine(judge: Judge, engine: Engine, warnings: Warnings) -> None:
    try:
        for rubric in judge.asked_rubrics:
            engine.check(rubric, warnings)
    except InputError as error:
        raise InputError(str(error), where=judge.origin) from None


def _topics(
    judge: Judge, inputs: Inputs, notes: dict[str, list[str]], warnings: Warnings
) -> tuple[str, ...]:
    """`notes` gathers the judges to which each warning applies, so that it is given once."""
    places = survey(inputs).places
    answered = {topic for _, topic in places}
    wanted = answered if inputs.topics is None else set(inputs.topics)
    if not wanted & answered:
        raise _no_match("--topics", wanted, answered)
    if unlisted := answered - wanted:
        warnings.add(
            f"{count(len(unlisted), 'answered topic')} not in --topics, and not scored: "
            f"{some(unlisted)}."
        )
    referenced = judge.topics_with_references(inputs)
    topics = wanted if referenced is None else wanted & referenced
    if referenced is not None:
        if not topics & answered:
            raise _no_match(f"the {judge.reference or judge.name}", referenced, wanted & answered)
        if unmatched := wanted - referenced:
            note = (
                f"no references match {count(len(unmatched), 'topic')}, which the means leave out"
            )
            notes[f"{note}: {some(unmatched)}."].append(judge.name)
        if unused := referenced - topics:
            cause = "that no run answers" if inputs.topics is None else "not in --topics"
            note = (
                f"means are over {len(topics):,} of the {len(referenced):,} topics with references"
            )
            notes[f"{note}, leaving out those {cause}: {some(unused)}."].append(judge.name)
    if absent := [run for run in survey(inputs).runs for t in topics if (run, t) not in places]:
        note = f"{count(len(absent), 'answer')} missing, so {judge.if_missing}: {some(absent)}."
        notes[note].append(judge.name)
    return tuple(sorted(topics))


def _no_match(what: str, theirs: set[str], answered: set[str]) -> InputError:
    return InputError(
        f"no topic id of the answers ({some(answered)}) matches one of {what} ({some(theirs)})",
        fix="Use the same ids in both",
    )
