"""Which judges there are: the built-in ones, those of installed packages, and a user's."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

from nuggetjudge.data.io.files import read_text
from nuggetjudge.judges.base import Judge, Traits
from nuggetjudge.judges.completeness import CompletenessJudge, CorrectnessJudge
from nuggetjudge.judges.contexts import ContextPrecisionJudge, ContextRecallJudge
from nuggetjudge.judges.credibility.judge import CredibilityJudge
from nuggetjudge.judges.criteria import CriteriaJudge
from nuggetjudge.judges.critic import CriticJudge
from nuggetjudge.judges.custom import judges_from, python_judge, rubric_judge
from nuggetjudge.judges.faithfulness import FaithfulnessJudge
from nuggetjudge.judges.links import LinkJudge
from nuggetjudge.judges.nuggets import NuggetJudge
from nuggetjudge.judges.process.judge import ProcessJudge
from nuggetjudge.judges.relevance import RelevanceJudge
from nuggetjudge.judges.retrieval import RetrievalJudge
from nuggetjudge.judges.retrieved import RetrievedJudge
from nuggetjudge.judges.set_answer import SetAnswerJudge
from nuggetjudge.judges.support import SupportJudge
from nuggetjudge.records import plugins
from nuggetjudge.records.errors import InputError, Warnings
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.rubrics import parse_rubric

JUDGES: dict[str, type[Judge]] = {
    judge.name: judge
    for judge in (
        NuggetJudge,
        CriteriaJudge,
        SetAnswerJudge,
        SupportJudge,
        CompletenessJudge,
        CorrectnessJudge,
        ContextRecallJudge,
        ContextPrecisionJudge,
        FaithfulnessJudge,
        CredibilityJudge,
        LinkJudge,
        RetrievedJudge,
        CriticJudge,
        ProcessJudge,
        RetrievalJudge,
        RelevanceJudge,
    )
}
"""In order of precedence: the first that runs ranks the leaderboard."""
_RESERVED = ("pairwise",)


def judge_named(name: str) -> type[Judge]:
    """A built-in judge."""
    if name not in JUDGES:
        raise _unknown(name, JUDGES)
    return JUDGES[name]


def load_judges(
    rubric_files: Mapping[str, Path | str] | None,
    warnings: Warnings,
    engine: Traits = Traits(),  # noqa: B008
    added: Iterable[object] = (),
    named: Collection[str] = (),
) -> list[Judge]:
    """The built-in judges, those `added` by --judge, and the installed ones that are `named`.

    `added` may hold an installed judge's name too. No other plug-in is loaded, so that installing
    a package never changes a score.
    """
    files = {name: Path(path).expanduser() for name, path in (rubric_files or {}).items()}
    rubrics = {name: parse_rubric(read_text(p, warnings), str(p)) for name, p in files.items()}
    judges = {name: kind(None, engine) for name, kind in JUDGES.items()}
    for source in added:
        if isinstance(source, str) and source in plugins.installed("judges"):
            _add(judges, installed_judge(source, engine))
        else:
            for judge in judges_from(source, engine, warnings):
                _add(judges, judge)
    for name in (name for name in dict.fromkeys([*named, *rubrics]) if name not in judges):
        if name in rubrics and rubrics[name].unit:  # A benchmark pins a rubric judge like this.
            _add(judges, rubric_judge(rubrics.pop(name), str(files[name]), engine))
        elif name in plugins.installed("judges"):
            _add(judges, installed_judge(name, engine))
    if unknown := [name for name in (*named, *rubrics) if name not in judges]:
        raise _unknown(unknown[0], [*judges, *plugins.installed("judges")])
    for name, rubric in rubrics.items():
        judges[name] = with_rubric(judges[name], rubric)
    return list(judges.values())


def with_rubric(judge: Judge, rubric: Rubric) -> Judge:
    """A rubric that does not say what it asks asks what the one that it replaces did."""
    # A baseline reads no instructions, and so takes a rubric of any name for its labels.
    if rubric.relation is None and (rubric.name == judge.rubric.name or judge.engine.baseline):
        rubric = rubric.model_copy(update={"relation": judge.rubric.relation})
    if judge.name in JUDGES:
        return type(judge)(rubric, judge.engine)
    if judge.rubric.unit:
        return rubric_judge(rubric, judge.origin, judge.engine)
    judge.rubric = rubric
    return judge


def installed_judge(name: str, engine: Traits) -> Judge:
    entry = plugins.installed("judges")[name]
    judge = python_judge(plugins.load(entry), plugins.origin(entry), engine, None, name)
    if judge.name != name:
        problem = f"its judge is named '{judge.name}', and its entry point '{name}'"
        raise InputError(problem, where=plugins.origin(entry), fix="Give both one name")
    judge.installed = True
    return judge


def _add(judges: dict[str, Judge], judge: Judge) -> None:
    fix = "Give it another name"
    if judge.name in (*judges, *_RESERVED):
        other = judges[judge.name].origin if judge.name in judges else ""
        fix += "" if other else ", or change that judge's rubric with --judge-rubric"
        problem = f"the name '{judge.name}' is taken by {other or 'a built-in judge'}"
        raise InputError(problem, where=judge.origin, fix=fix)
    names = {measure.name for measure in judge.measures}
    for other_judge in judges.values():
        if taken := names & {measure.name for measure in other_judge.measures}:
            problem = f"the measure '{min(taken)}' is taken by the judge {other_judge.name}"
            raise InputError(problem, where=judge.origin, fix=fix)
    judges[judge.name] = judge


def _unknown(name: str, known: Iterable[str]) -> InputError:
    fix = f"Add it with --judge, also where a benchmark pins it. Or choose from {', '.join(known)}"
    return InputError(f"there is no judge '{name}'", fix=fix)
