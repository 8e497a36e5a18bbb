"""Read people's labels and a judge's, from whichever files or folders hold them."""

from collections.abc import Collection
from pathlib import Path

from nuggetjudge.calibration.labels.label_set import LabelSet, cases_of, labelled_judgments
from nuggetjudge.calibration.labels.raters import add_saved_labels
from nuggetjudge.calibration.labels.tables import add_rows
from nuggetjudge.data import output
from nuggetjudge.data.io.rows import Source, parts
from nuggetjudge.data.labels import LabelFiles, peoples_files, read_labels
from nuggetjudge.records.errors import InputError, Warnings, count, log, some
from nuggetjudge.results.scores import Scores


def read_label_sets(
    human: Source, judged: Source, warnings: Warnings, only: Collection[str] = ()
) -> tuple[LabelSet, LabelSet]:
    """`only` names the judges that a row belongs to, where its item fits several."""
    human = _peoples_labels(human, judged, warnings)
    first, second = LabelSet(_name(human) or "human"), LabelSet(_name(judged) or "judged")
    second.judges = first.judges
    files = [read_labels(source, warnings) for source in (human, judged)]
    order = [(first, files[0], second), (second, files[1], first)]
    for labels, found, _ in order:
        _add_scorings(labels, found, warnings)
    # The set that names its judges and credits goes first, so that the other can use them.
    for labels, found, other in sorted(order, key=lambda o: not all(r.judge for r in o[1].labels)):
        add_rows(labels, found.labels, other, only)
    for labels, found, other in order:
        add_saved_labels(labels, found.saved, other, warnings)
    for labels, _, other in order:
        _join_run_names(labels, other, warnings)
    return first, second


def _name(source: Source) -> str:
    return ", ".join(part.name for part in parts(source) if isinstance(part, Path))


def _peoples_labels(human: Source, judged: Source, warnings: Warnings) -> list[Source]:
    """An output folder that people have labelled stands for their labels, not for its judge's."""
    judged_paths = {part.resolve() for part in parts(judged) if isinstance(part, Path)}
    found: list[Source] = []
    for part in parts(human):
        if isinstance(part, Path) and (part / output.JUDGMENTS).is_file():
            files = read_labels(paths, warnings) if (paths := peoples_files(part)) else None
            if files and (files.saved or any(row.label for row in files.labels)):
                log.info("People's labels: %s", ", ".join(map(str, paths)))
                found += paths
                continue
            if part.resolve() in judged_paths:
                warnings.add(
                    f"Nobody has labelled {part}, so its judge is compared with itself. "
                    f"`nuggetjudge label {part}` collects labels."
                )
        found.append(part)
    return found


def _add_scorings(labels: LabelSet, files: LabelFiles, warnings: Warnings) -> None:
    """Add scores, output folders and answers that carry labels."""
    labels.scores = files.scores
    for folder in files.folders:
        if (folder / output.SUMMARY).is_file() and (folder / output.INPUTS).is_file():
            scores = Scores.load(folder)
            labels.judges.update(scores.judges)
            labels.add(scores.judgments)
            labels.cases |= cases_of(scores.inputs, scores.judgments, labels.judges)
        else:  # That of a study or a battle.
            labels.add(output.read_judgments(folder / output.JUDGMENTS, warnings))
    if answers := files.labelled_answers:
        if not (judgments := labelled_judgments(answers)):
            fix = "Score them first, and give the output folder"
            raise InputError("these are answers without labels", where=labels.name, fix=fix)
        labels.add(judgments)
        labels.cases |= cases_of(answers, judgments)


def _join_run_names(labels: LabelSet, other: LabelSet, warnings: Warnings) -> None:
    """NIST's support files name a run `group.run`, and all else names it `run`."""
    theirs, ours = other.runs, labels.runs
    short = {run: run.partition(".")[2] for run in ours - theirs}
    names = list(short.values())
    renamed = {
        run: name for run, name in short.items() if name in theirs - ours and names.count(name) == 1
    }
    if not renamed:
        return
    warnings.add(f"{count(len(renamed), 'run')} joined without the group's name: {some(renamed)}.")
    moved = {
        key: j.model_copy(update={"run": renamed.get(j.run or "", j.run)})
        for key, j in labels.judgments.items()
    }
    labels.judgments = {judgment.key: judgment for judgment in moved.values()}
    labels.cases = {moved[key].key: case for key, case in labels.cases.items() if key in moved}
    labels.scores = [row._replace(run=renamed.get(row.run, row.run)) for row in labels.scores]
