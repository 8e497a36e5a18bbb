"""`fit`: learn a team's standard from its labels, as a head, thresholds or worked examples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nuggetjudge.calibration import examples, thresholds
from nuggetjudge.calibration.labelled import Labelled, gain, labelled_verdicts
from nuggetjudge.calibration.labels.pairing import texts_differ
from nuggetjudge.calibration.labels.sources import read_label_sets
from nuggetjudge.calibration.regression import cross_fit, examples_of
from nuggetjudge.data.io.files import read_text
from nuggetjudge.data.io.writing import write_files
from nuggetjudge.engines import make_engine, read_fit
from nuggetjudge.engines.base import Engine
from nuggetjudge.engines.fitted import Fitted, fitted_to
from nuggetjudge.engines.thresholds import grades, rules_fitted_to
from nuggetjudge.judges.base import Case, Judge
from nuggetjudge.judges.registry import load_judges, with_rubric
from nuggetjudge.options.fit import FitOptions
from nuggetjudge.options.function import public
from nuggetjudge.records.errors import InputError, Warnings, count, some
from nuggetjudge.records.fit import FORMAT_VERSION, Fit, FitFile, FittedRules, Rule
from nuggetjudge.records.head import HeadFile, Heads
from nuggetjudge.records.judgment import Key
from nuggetjudge.records.rubric import Rubric
from nuggetjudge.results.folder import check_output
from nuggetjudge.results.scores import Scores
from nuggetjudge.scoring.plan import Assignment, traits_of

_FEWEST_LABELS, _FEWEST_TOPICS = 30, 3


@dataclass(frozen=True)
class _Sample:
    """One judge's cases, by answer, and the credits that people gave to some of them."""

    judge: Judge
    answers: Sequence[Sequence[Case]]
    credits: dict[Key, float]
    warnings: Warnings

    @property
    def name(self) -> str:
        return self.judge.name

    @property
    def rubric(self) -> Rubric:
        return self.judge.rubric

    @property
    def topics(self) -> set[str]:
        return {c.topic for cases in self.answers for c in cases if c.judgment.key in self.credits}

    @property
    def is_enough(self) -> bool:
        return len(self.credits) >= _FEWEST_LABELS and len(self.topics) >= _FEWEST_TOPICS

    @property
    def size(self) -> str:
        return f"{count(len(self.credits), 'label')} on {count(len(self.topics), 'topic')}"

    def without(self, topics: set[str] | frozenset[str]) -> "_Sample":
        kept = {c.judgment.key for cases in self.answers for c in cases if c.topic not in topics}
        return replace(self, credits={k: v for k, v in self.credits.items() if k in kept})

    def verdicts(self, engine: Engine) -> list[Labelled]:
        return labelled_verdicts(engine, self.judge, self.answers, self.credits, self.warnings)

    def labels(self, engine: Engine) -> dict[Key, str]:
        return {item.key: item.verdict.label for item in self.verdicts(engine)}


@public(FitOptions)
def fit(options: FitOptions) -> dict[str, Fit]:
    """Fit `model` to the `human` labels of an output folder's answers, and write the result.

    The local judge gets a new head, and any other engine thresholds. With `examples`, an LLM gets
    a rubric with worked examples instead. Returns each judge's kappa before and after, on topics
    that the fitting had not seen.
    """
    warnings, target = Warnings(), Path(options.out).expanduser()
    engine = make_engine(options.model, options)
    if engine.baseline:
        raise InputError("the lexical engine has no head", fix="Edit `overlap` in its rubric")
    if options.examples and (not engine.llm or options.template):
        fix = "Name an LLM with --model, and give no --template"
        raise InputError("only an LLM with the built-in prompt reads worked examples", fix=fix)
    _check_target(target, options, warnings)
    samples = _usable([*_samples(options, engine, warnings)], warnings)
    for sample in samples:
        engine.check(sample.rubric, warnings)
    if options.examples:
        if len(samples) > 1:
            problem = f"a rubric is for one judge, and {some(s.name for s in samples)} have labels"
            raise InputError(problem, fix="Choose one with --only")
        rubric, result = _with_examples(samples[0], engine, options.examples)
        results, content = {samples[0].name: result}, examples.rubric_file(rubric)
    else:
        results, content = _head_file(samples, engine)
    write_files(target.parent, {target.name: [content]})
    return {name: fit.model_copy(update={"usage": engine.usage}) for name, fit in results.items()}


def _check_target(target: Path, options: FitOptions, warnings: Warnings) -> None:
    """Only what `fit` wrote may be replaced."""
    rubrics = [Path(path).expanduser() for path in (options.judge_rubric or {}).values()]
    check_output(target.parent, [target.name], [options.human, rubrics])
    if target.exists() and not options.examples:
        read_fit(target)
    elif target.exists() and not read_text(target, warnings).startswith(examples.HEADING):
        problem = "the rubric would overwrite a file that `fit` did not write"
        raise InputError(problem, where=str(target), fix="Choose another --out")


def _samples(options: FitOptions, engine: Engine, warnings: Warnings) -> Iterator[_Sample]:
    folder = Path(options.folder).expanduser()
    scores = Scores.load(folder)
    people, _ = read_label_sets(options.human, folder, warnings, options.only or ())
    labelled = {key[0] for key, label in people.judgments.items() if label.value is not None}
    for judge in _judges(scores, options, engine, warnings):
        if judge.name not in labelled:
            continue
        if not judge.itemwise or judge.decided_by:
            warnings.add(f"{judge.name} cannot be fitted, so its labels are not used.")
            continue
        stored = scores.summary.judges[judge.name]
        if options.model is None and stored.llm:
            warnings.add(f"{judge.name} was judged by {stored.rater}. To fit that, give --model.")
        assigned = Assignment(judge, stored.topics).answers(scores.inputs)
        answers = [judge.cases(answer, scores.inputs) for answer in assigned]
        credits = {}
        for case in (case for cases in answers for case in cases if case.text is not None):
            label = people.judgments.get(case.judgment.key)
            if label and label.value is not None and not texts_differ(label, case.judgment):
                credits[case.judgment.key] = label.value
        sample = _Sample(judge, answers, credits, warnings)
        if credits:
            yield _unseen(sample, engine)


def _judges(scores: Scores, options: FitOptions, engine: Engine, warnings: Warnings) -> list[Judge]:
    """The folder's judges as they would ask this engine, each with the rubric that it had."""
    files, stored = options.judge_rubric or {}, scores.summary.judges
    added, traits = [*options.judge], traits_of(engine)
    known = {judge.name for judge in load_judges(None, warnings, traits, added)}
    added += [s.rubric for n, s in stored.items() if n not in known and s.rubric and s.rubric.unit]
    installed = [name for name, summary in stored.items() if summary.custom == "plug-in"]
    judges = []
    for judge in load_judges(files, warnings, traits, added, [*installed, *(options.only or ())]):
        if judge.name in stored and judge.name in (options.only or stored):
            rubric = stored[judge.name].rubric
            built_in = not judge.origin and judge.name not in files
            same = built_in and rubric and rubric.name == judge.rubric.name
            judges.append(with_rubric(judge, rubric) if rubric and same else judge)
    return judges


def _unseen(sample: _Sample, engine: Engine) -> _Sample:
    """Without the topics whose labels the engine, or the rubric's examples, already know."""
    if not (seen := engine.trained_on(sample.rubric) & sample.topics):
        return sample
    rest, known = sample.without(seen), f"{engine.name} has seen {count(len(seen), 'topic')}"
    if rest.is_enough:
        sample.warnings.add(f"{known} of {sample.name}; their labels are left out.")
        return rest
    sample.warnings.add(f"{known} of {sample.name}, so its kappa is too high.")
    return sample


def _usable(samples: Sequence[_Sample], warnings: Warnings) -> list[_Sample]:
    if not samples:
        raise InputError("no label belongs to a text in that folder", fix="Check --human")
    for sample in (sample for sample in samples if not sample.is_enough):
        problem = f"{sample.name} has {sample.size}, too few to fit on some and test on others"
        if not any(other.is_enough for other in samples):
            least = f"{_FEWEST_LABELS} on {_FEWEST_TOPICS} topics"
            raise InputError(problem, fix=f"Give at least {least}, better some hundreds")
        warnings.add(f"{problem}.")
    return [sample for sample in samples if sample.is_enough]


def _head_file(samples: Sequence[_Sample], engine: Engine) -> tuple[dict[str, Fit], str]:
    results, heads, rules = {}, {}, {}
    for sample in samples:
        if isinstance(engine, Fitted):
            heads[sample.rubric.name], results[sample.name] = _with_heads(sample, engine)
        else:
            rules[sample.rubric.name], results[sample.name] = _with_thresholds(sample, engine)
    if heads:
        return results, f"{HeadFile(rubrics=heads).model_dump_json()}\n"
    file = FitFile(format_version=FORMAT_VERSION, rubrics={}, thresholds=rules)
    return results, f"{file.model_dump_json(indent=1)}\n"


def _with_heads(sample: _Sample, engine: Fitted) -> tuple[Heads, Fit]:
    rubric, shipped = sample.rubric, engine.shipped_for(sample.rubric)
    if shipped and any(shipped.for_topic(topic).held_out for topic in sample.topics):
        sample.warnings.add(
            "The built-in head, which is the start, saw these topics: the gain flatters."
        )
    measured = examples_of(sample.verdicts(engine.inner), rubric)
    fitted = cross_fit(measured, shipped.heads[0] if shipped else None)
    heads = Heads(fitted_to=fitted_to(engine.inner, rubric), heads=fitted)
    after = sample.labels(Fitted(engine.inner, {rubric.name: heads}, None))
    return heads, gain(sample.verdicts(engine), after, rubric)


def _with_thresholds(sample: _Sample, engine: Engine) -> tuple[FittedRules, Fit]:
    rubric, items = sample.rubric, sample.verdicts(engine)
    graded = [
        thresholds.Graded(
            item.case.topic,
            thresholds.rank_of(item.credit, rubric),
            thresholds.rank_of(rubric.credits[item.verdict.label], rubric),
            grades(item.verdict, rubric),
        )
        for item in items
    ]
    signature = rules_fitted_to(engine, rubric)
    fitted = FittedRules(fitted_to=signature, rules=thresholds.cross_fit_rules(graded, rubric))
    after = {
        item.key: fitted.for_topic(row.topic).label(row.grades, item.verdict.label, rubric)
        for item, row in zip(items, graded, strict=True)
    }
    result, rule = gain(items, after, rubric), fitted.rules[0]
    if not (result.recommended and rule.thresholds):
        # The file may be worth using for another judge, and must then do this one no harm.
        unchanged = FittedRules(fitted_to=signature, rules=(Rule(),))
        return unchanged, result.model_copy(update={"recommended": False})
    return fitted, result.model_copy(update=rule.model_dump(include={"weights", "thresholds"}))


def _with_examples(sample: _Sample, engine: Engine, number: int) -> tuple[Rubric, Fit]:
    rubric, items = sample.rubric, sample.verdicts(engine)
    sources = examples.source_topics(sample.topics)
    candidates = [item for item in items if item.case.topic in sources]
    if not (chosen := examples.choose_examples(candidates, rubric, number)):
        problem = f"{engine.name} agrees with all {count(len(candidates), 'label')} of the topics "
        raise InputError(f"{problem}that may give examples", fix="Keep the rubric, or label more")
    taught = rubric.model_copy(update={"examples": (*rubric.examples, *chosen)})
    after = replace(sample.without(sources), judge=with_rubric(sample.judge, taught)).labels(engine)
    return taught, gain(items, after, rubric).model_copy(update={"examples": len(chosen)})
