"""Decide which judges run, and on which topics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from nuggetjudge.data.io.files import read_text
from nuggetjudge.engines.base import Engine
from nuggetjudge.judges import JUDGES, judge_named
from nuggetjudge.judges.base import Judge, Rounds
from nuggetjudge.judges.relevance import RelevanceJudge
from nuggetjudge.judges.retrieval import RankingJudge
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.inputs import Answer, Inputs
from nuggetjudge.rubrics import parse_rubric


@dataclass(frozen=True)
class Assignment:
    """A judge, and the topics over which it averages every run."""

    judge: Judge
    topics: tuple[str, ...]

    def answers(self, inputs: Inputs) -> list[Answer]:
        given = {(answer.run, answer.topic): answer for answer in inputs.answers}
        return [
            given.get((run, topic)) or Answer(run=run, topic=topic, skipped=True)
            for run in inputs.runs
            for topic in self.topics
        ]

    def rounds(self, inputs: Inputs) -> list[Rounds]:
        if isinstance(self.judge, RelevanceJudge):
            return [self.judge.pooled(self.answers(inputs), inputs)]
        return [self.judge.judge(answer, inputs) for answer in self.answers(inputs)]

    def headline(self, inputs: Inputs) -> tuple[str, ...]:
        judge = self.judge
        return judge.headline_for(inputs) if isinstance(judge, RankingJudge) else judge.headline


def load_judges(
    rubric_files: Mapping[str, Path | str], warnings: Warnings, llm: bool = True
) -> list[Judge]:
    rubrics = {
        judge_named(name).name: parse_rubric(read_text(Path(path), warnings), str(path))
        for name, path in rubric_files.items()
    }
    return [judge(rubrics.get(name), llm) for name, judge in JUDGES.items()]


def plan(
    judges: Sequence[Judge],
    inputs: Inputs,
    engine: Engine | None,
    only: Sequence[str] | None,
    warnings: Warnings,
) -> list[Assignment]:
    """Without an engine, the judges run on the labels in the input."""
    chosen, skipped = [], []
    ranked = any(answer.ranking is not None for answer in inputs.answers)
    if not ranked and (inputs.retrieval_measures or inputs.grade_holes):
        warnings.add("--measures and --grade-holes are for ranked lists, and these are answers.")
    demanded = only or [RelevanceJudge.name] * (ranked and inputs.grade_holes)
    for judge in judges:
        fits = isinstance(judge, RankingJudge) == ranked
        if only and judge.name not in only:
            reason: str | None = "not in the benchmark" if inputs.limits else "not named in --only"
        elif not fits:
            reason = f"the runs are {'ranked lists' if ranked else 'answers, not ranked lists'}"
        elif engine is None:
            reason = None if judge.has_labels(inputs) else "--use-labels finds no labels for it"
        else:
            reason = judge.lacks(inputs)
            if reason and judge.has_labels(inputs):
                reason += ", or score the input's own labels with --use-labels"
        if reason is None:
            chosen.append(judge)
            rater = judge.decided_by or (engine.name if engine else "the labels in the input")
            note = " (a baseline)" if engine and engine.baseline and not judge.decided_by else ""
            log.info("%s: judged by %s%s", judge.name, rater, note)
        elif judge.name in demanded:
            raise InputError(f"the judge {judge.name} cannot run: {reason}")
        else:
            skipped += [f"{judge.name}: {reason}"] * fits
            log.info("%s: skipped, %s", judge.name, reason)
    if not chosen:
        raise InputError(f"no judge can run ({'; '.join(skipped)})")
    for judge in chosen:
        if engine and not judge.decided_by:
            engine.check(judge.rubric, warnings)
    return [Assignment(judge, _topics(judge, inputs, warnings)) for judge in chosen]


def _topics(judge: Judge, inputs: Inputs, warnings: Warnings) -> tuple[str, ...]:
    answered = {answer.topic for answer in inputs.answers}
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
            what = "the qrels" if isinstance(judge, RankingJudge) else f"the {judge.name}"
            raise _no_match(what, referenced, wanted & answered)
        if bare := wanted - referenced:
            warnings.add(
                f"{judge.name}: no references match {count(len(bare), 'topic')}, which this judge "
                f"leaves out: {some(bare)}."
            )
        if unused := referenced - topics:
            cause = "that no run answers" if inputs.topics is None else "not in --topics"
            warnings.add(
                f"{judge.name}: means are over {len(topics):,} of the {len(referenced):,} topics "
                f"with references, leaving out those {cause}: {some(unused)}."
            )
    given = {(answer.run, answer.topic) for answer in inputs.answers}
    if absent := [run for run in inputs.runs for topic in topics if (run, topic) not in given]:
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
