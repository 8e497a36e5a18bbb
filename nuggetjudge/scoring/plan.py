"""Decide which judges run, and on which topics."""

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
            skipped += [f"{judge.name}: {reason}"] * (judge.reads == reads and not judge.part_of)
            log.debug("%s: skipped, %s", judge.name, reason)
    if not chosen:
        raise InputError(f"no judge can run ({'; '.join(skipped)})")
    for judge in chosen:
        rater = judge.decided_by or (engine.name if engine else "the labels in the input")
        note = " (a baseline)" if engine and engine.baseline and not judge.decided_by else ""
        log.info("%s: judged by %s%s", judge.name, rater, note)
        if engine:
            check_engine(judge, engine, warnings)
    assignments = [Assignment(judge, _topics(judge, inputs, warnings)) for judge in chosen]
    for assignment in assignments:
        assignment.judge.check(inputs, assignment.topics, warnings)
    return assignments


def check_engine(judge: Judge, engine: Engine, warnings: Warnings) -> None:
    try:
        for rubric in judge.asked_rubrics:
            engine.check(rubric, warnings)
    except InputError as error:
        raise InputError(str(error), where=judge.origin) from None


def _topics(judge: Judge, inputs: Inputs, warnings: Warnings) -> tuple[str, ...]:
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
            warnings.add(
                f"{judge.name}: no references match {count(len(unmatched), 'topic')}, which this "
                f"judge leaves out: {some(unmatched)}."
            )
        if unused := referenced - topics:
            cause = "that no run answers" if inputs.topics is None else "not in --topics"
            warnings.add(
                f"{judge.name}: means are over {len(topics):,} of the {len(referenced):,} topics "
                f"with references, leaving out those {cause}: {some(unused)}."
            )
    if absent := [run for run in survey(inputs).runs for t in topics if (run, t) not in places]:
        warnings.add(
            f"{judge.name}: {count(len(absent), 'answer')} missing, so {judge.if_missing}: "
            f"{some(absent)}."
        )
    return tuple(sorted(topics))


def _no_match(what: str, theirs: set[str], answered: set[str]) -> InputError:
    return InputError(
        f"no topic id of the answers ({some(answered)}) matches one of {what} ({some(theirs)})",
        fix="Use the same ids in both",
    )
