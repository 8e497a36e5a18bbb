"""The calibration sample as cards: one claim against one text."""

from pathlib import Path

from nuggetjudge.calibration.correction.sampling import current_sample, shuffled
from nuggetjudge.data import journal
from nuggetjudge.data.io.files import read_text
from nuggetjudge.judges.base import Judge
from nuggetjudge.judges.registry import JUDGES, with_rubric
from nuggetjudge.judges.survey import answer_at, survey
from nuggetjudge.labelling.deck import Card, Choice, Deck, Panel
from nuggetjudge.options.label import LabelOptions
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.records.inputs import Inputs
from nuggetjudge.records.judgment import PANEL_SPLIT, Judgment, content_hash
from nuggetjudge.results.scores import Scores
from nuggetjudge.rubrics import builtin_rubric, parse_rubric

_PLACE = {"run", "topic", "judge", "item", "weight", "claim", "position", "axis", "mandatory"}


def claims_deck(folder: Path, options: LabelOptions, warnings: Warnings) -> Deck:
    scores = Scores.load(folder)
    if survey(scores.inputs).ranked:
        problem = "it holds ranked lists, which are labelled two at a time"
        raise InputError(problem, where=str(folder), fix="Add --pairs")
    sample = current_sample(folder, scores, options.size, options.measure, warnings)
    judge = _judge_with_rubric(sample.judge, scores, options, warnings)
    hidden = judge.display.hidden_labels
    wanted = {(judge.name, item.run, item.topic, item.item) for item in sample.items}
    drawn, disputed = [], []
    for judgment in scores.judgments:
        if judgment.key in wanted:
            drawn.append(judgment)
        split = PANEL_SPLIT in judgment.flags and judgment.label not in hidden
        if split and judgment.judge == judge.name:
            disputed.append(judgment)
    first = _disputed_first(disputed, options.disputed, judge.name, warnings)
    ordered = {judgment.key: judgment for judgment in (*first, *shuffled(drawn))}
    labels = [label for label in judge.rubric.labels if label.name not in hidden]
    outcomes = {label.name: (label.name, label.credit) for label in labels}
    return Deck(
        journal.LABELS,
        judge.display.prompt,
        judge.rubric.instructions,
        [Choice(label.name, label.meaning) for label in labels],
        [_card(judge, judgment, scores.inputs, outcomes) for judgment in ordered.values()],
        correctable=scores.measures[sample.measure].linear,
    )


def _disputed_first(
    disputed: list[Judgment], asked: bool, judge: str, warnings: Warnings
) -> list[Judgment]:
    """Only on request, since the hardest items are no fair sample."""
    items = count(len(disputed), "item")
    if asked and not disputed:
        problem = f"no panel disagreed on an item of {judge}"
        raise InputError(problem, fix="Score with --panel, or choose another --measure")
    if asked:
        warnings.add(
            f"The panel disagreed on {items}, which come first. They suit "
            "`fit`. They are the hardest, so `calibrate` will understate the judge's agreement, "
            "and `correct` is fair only once the random sample after them is finished."
        )
    elif disputed:
        log.info(
            "The panel disagreed on %s; --disputed begins there.", count(len(disputed), "item")
        )
    return shuffled(disputed) if asked else []


def _card(
    judge: Judge, judgment: Judgment, inputs: Inputs, outcomes: dict[str, tuple[str, float]]
) -> Card:
    answer = answer_at(inputs, judgment.run or "", judgment.topic)
    case = judge.shown(judgment, answer, inputs)
    claim, text = case.asked or "", case.text or ""
    if judgment.item == "answer":  # The whole answer is the item, so the rubric says what is asked.
        panels = [Panel("To decide", _asked(judge)), Panel("Answer", answer.text)]
        text = "" if text == answer.text else text
    else:
        panels = [Panel(judge.display.item_name, claim, case.context)]
    panels += [Panel(judge.rubric.text_name.capitalize(), text)] if text else []
    panels += [Panel(name.capitalize(), shown) for name, shown in case.material]
    hashed = judgment.content_hash or content_hash(claim, "")
    place = Judgment(
        **judgment.model_dump(include=_PLACE), status="unavailable", content_hash=hashed
    )
    return Card(place, case.query or inputs.query(answer), panels, outcomes)


def _asked(judge: Judge) -> str:
    """A judge in Python may have no instructions, and only its measure's name and meaning."""
    if judge.rubric != builtin_rubric("score"):
        return judge.rubric.instructions
    return f"Rate the answer for {judge.name}. {judge.measures[0].meaning}".strip()


def _for_a_person(judge: Judge) -> Judge:
    """A person follows instructions as an LLM does, whichever engine gave the verdicts."""
    if judge.llm or judge.name not in JUDGES:
        return judge
    stand_in = judge.rubric_without_llm and builtin_rubric(judge.rubric_without_llm)
    return type(judge)(None if judge.rubric == stand_in else judge.rubric)


def _judge_with_rubric(
    name: str, scores: Scores, options: LabelOptions, warnings: Warnings
) -> Judge:
    """A folder of release 1 holds only its rubric's hash, so there the user names the file."""
    judge, files = _for_a_person(scores.judges[name]), options.judge_rubric or {}
    if name in files:
        path = Path(files[name]).expanduser()
        judge = with_rubric(judge, parse_rubric(read_text(path, warnings), str(path)))
    elif scores.summary.judges[name].rubric:
        return judge
    rubrics = [judge.rubric, *map(builtin_rubric, filter(None, [judge.rubric_without_llm]))]
    if scores.signatures[name].fields.get("rubric") in [rubric.hash for rubric in rubrics]:
        return judge
    problem = f"{name} was scored with another rubric"
    fix = f"Give it with --judge-rubric {name}=FILE"
    credits = judge.rubric.credits
    if odd := {
        j.label
        for j in scores.judgments
        if j.judge == name and j.label
        if j.label not in credits or (judge.itemwise and j.value != credits[j.label])
    }:
        raise InputError(f"{problem}, which has other labels or credits ({some(odd)})", fix=fix)
    warnings.add(f"{problem} than the page shows. {fix}.")
    return judge
