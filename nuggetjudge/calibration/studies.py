"""The studies: public human labels, as cases that any engine can be asked."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from nuggetjudge.calibration import published
from nuggetjudge.calibration.pairing import is_bookkeeping
from nuggetjudge.calibration.whole import WHOLE_STUDIES
from nuggetjudge.data.datasets import claims, short_answers
from nuggetjudge.data.datasets.sets import obtain
from nuggetjudge.data.inputs import read_inputs
from nuggetjudge.judges import JUDGES
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.records.base import digest
from nuggetjudge.records.calibration import Published
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.inputs import Answer, Gold, Inputs
from nuggetjudge.records.judgment import Judgment, content_hash
from nuggetjudge.scoring.plan import Assignment


@dataclass(frozen=True)
class Labelled:
    """One answer's cases, and people's judgment of each."""

    cases: list[Case]
    human: list[Judgment]


Loader = Callable[[Judge, Path, Warnings], list[Labelled]]


@dataclass(frozen=True)
class Study:
    data: str
    judge: str
    load: Loader
    measures: tuple[str, ...] | None = None
    """Those that its labels allow, the headline first. None means all of the judge's."""
    binary: bool = False
    """People had no label for partial credit, so the judge's counts as none."""
    right_or_wrong: bool = False
    """People said only whether a whole answer is right."""
    distinct: bool = False
    """An answer that several runs gave was labelled once, and counts once among the labels."""
    published: tuple[Published, ...] = ()


def _nist(
    runs: Sequence[str], passages: str | None, judge: Judge, folder: Path, warnings: Warnings
) -> list[Labelled]:
    present = [folder / name for name in runs if (folder / name).is_file()] or [folder / runs[0]]
    inputs = read_inputs(present, warnings, passages=folder / passages if passages else None)
    topics = tuple(sorted({answer.topic for answer in inputs.answers}))
    return [_from_answer(judge, a, inputs) for a in Assignment(judge, topics).answers(inputs)]


def _from_answer(judge: Judge, answer: Answer, inputs: Inputs) -> Labelled:
    human = judge.from_labels(answer, inputs)
    cases = [
        case
        if label.value is not None
        else Case(case.judgment.unjudged("unavailable", "unlabelled"))
        for case, label in zip(judge.cases(answer, inputs), human, strict=True)
    ]
    return Labelled(cases, human)


def _claims(
    read: Callable[[Path, Warnings], Iterable[claims.LabelledClaim]],
    judge: Judge,
    folder: Path,
    warnings: Warnings,
) -> list[Labelled]:
    answers: dict[tuple[str, str], Labelled] = defaultdict(lambda: Labelled([], []))
    credits = judge.rubric.credits
    for found in read(folder, warnings):
        blank = judge.blank(
            Answer(run=found.run, topic=found.topic),
            found.item,
            claim=found.claim,
            content_hash=content_hash(found.claim, found.text),
        )
        answer = answers[found.run, found.topic]
        case = Case(
            blank,
            found.text,
            context=found.context,
            given=found.label,
            known_as=f"{read.__name__}:{found.topic}",
        )
        answer.cases.append(case if found.claim else judge.fault(blank, "the sentence is empty"))
        answer.human.append(blank.labelled(found.label, credits[found.label], "labels"))
    return [answers[key] for key in sorted(answers)]


def _short_answers(
    read: Callable[[Path, Warnings], Iterable[short_answers.JudgedAnswer]],
    judge: Judge,
    folder: Path,
    warnings: Warnings,
) -> list[Labelled]:
    answers = []
    for found in read(folder, warnings):
        gold = Gold(
            question=found.question, answer=found.aliases[0], parts=(found.aliases,), aliased=True
        )
        hashed = content_hash(f"{found.row} {found.question}", found.answer)
        blank = judge.blank(
            Answer(run="", topic=found.topic),
            "g0" if found.run else f"g0-{found.row}",
            claim=gold.answer,
            content_hash=hashed,
        )
        blank = blank.model_copy(update={"run": found.run})
        # The two sets share questions, so a head knows a topic by its question.
        case = Case(
            blank, found.answer, found.question, gold=gold, known_as=digest(found.question, 6)
        )
        label = blank.labelled(
            "found" if found.correct else "missing", float(found.correct), "labels"
        )
        answers.append(
            Labelled([case if found.answer else judge.fault(blank, "the answer is empty")], [label])
        )
    return answers


_PASSAGES = "study1_retrieval.jsonl.gz"
_SUPPORT = "final.citation_judgments_{}.jsonl".format
STUDIES = {
    "trec-rag-2024-nuggets": Study(
        "trec-rag-2024-nuggets",
        "nuggets",
        partial(_nist, ["nugget_assignment.20241108.jl"], None),
        published=published.NUGGETS_21,
    ),
    "trec-rag-2024-nuggets-56": Study(
        "trec-rag-2024-nuggets-56",
        "nuggets",
        partial(_nist, ["nugget_assignment.20241218.jsonl"], None),
        published=published.NUGGETS_56,
    ),
    "trec-rag-2024-support": Study(
        "trec-rag-2024-support",
        "support",
        partial(
            _nist,
            [_SUPPORT("without_prediction.20241025"), _SUPPORT("Webassess.20241031")],
            _PASSAGES,
        ),
        published=published.SUPPORT,
    ),
    "trec-rag-2024-support-post-edited": Study(
        "trec-rag-2024-support",
        "support",
        partial(_nist, [_SUPPORT("with_prediction.20241025")], _PASSAGES),
    ),
    "trec-rag-2025-support": Study(
        "trec-rag-2025-support",
        "support",
        partial(_claims, claims.rag25_support),
        ("support_precision", "support_precision_strict"),
    ),
    "realsumm": Study(
        "realsumm",
        "nuggets",
        partial(_claims, claims.realsumm),
        ("nugget_all_strict",),
        binary=True,
    ),
    "wice": Study("wice", "support", partial(_claims, claims.wice), ()),
    "expertqa": Study("expertqa", "support", partial(_claims, claims.expertqa), ()),
    "nq301": Study(
        "nq301",
        "set_answer",
        partial(_short_answers, short_answers.nq301),
        ("accuracy",),
        right_or_wrong=True,
        distinct=True,
        published=published.NQ301,
    ),
    "evouna": Study(
        "evouna",
        "set_answer",
        partial(_short_answers, short_answers.evouna),
        ("accuracy",),
        right_or_wrong=True,
    ),
}


def study_named(name: str) -> Study:
    if name not in STUDIES:
        raise InputError(
            f"there is no study '{name}'",
            fix=f"Choose from {', '.join([*STUDIES, *WHOLE_STUDIES])}",
        )
    return STUDIES[name]


def load_study(study: Study, cache_root: Path, warnings: Warnings) -> list[Labelled]:
    folder = obtain(study.data, cache_root, warnings)
    if not (answers := study.load(JUDGES[study.judge](), folder, warnings)):
        raise InputError("the files present hold no labels", where=str(folder))
    return answers


def trial(answers: Sequence[Labelled], size: int, seed: int) -> list[Labelled]:
    """Random whole answers, the last cut short, so that a full study finds them in the cache."""
    chosen = []
    for answer in random.Random(seed).sample(list(answers), len(answers)):
        asked = [index for index, case in enumerate(answer.cases) if case.text is not None][:size]
        if asked:
            kept = [
                index
                for index, (case, label) in enumerate(zip(answer.cases, answer.human, strict=True))
                if index in asked
                or (case.text is None and (is_bookkeeping(label) or case.judgment.value is None))
            ]
            chosen.append(
                Labelled([answer.cases[i] for i in kept], [answer.human[i] for i in kept])
            )
            size -= len(asked)
    return chosen
