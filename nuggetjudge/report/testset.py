"""A test set in the terminal."""

import shlex
from collections import Counter
from pathlib import Path

from nuggetjudge.records.errors import count
from nuggetjudge.records.testset import STAGES, QuestionSet
from nuggetjudge.report.leaderboard import usage_line


def testset_lines(result: QuestionSet, folder: str) -> list[str]:
    header = ("seeds", *(stage.replace("_", " ") for stage in STAGES), "kept")
    lines = [f"{'':<13}{'  '.join(header)}"]
    for kind, found in result.yields.items():
        numbers = zip((found.attempts, *found.passed.values(), found.kept), header, strict=True)
        lines.append(f"{kind:<13}{'  '.join(f'{n:>{len(name)}}' for n, name in numbers)}")
    dropped = Counter(attempt.why for attempt in result.attempts if attempt.why)
    lines += ["", *(f"{number:>5} dropped: {why}" for why, number in dropped.most_common()), ""]
    lines += [usage_line(result.usage)] if result.usage.tasks else []
    levels = Counter(question.difficulty for question in result.questions)
    lines.append(
        f"{count(len(result.questions), 'question')} in {folder}; for BM25, {levels['easy']} easy, "
        f"{levels['medium']} medium and {levels['hard']} hard."
    )
    reviewed = Counter(question.review for question in result.questions)
    left_out = len(result.generated) + reviewed["added"] - len(result.questions)
    if left_out or reviewed["edited"] or reviewed["added"]:
        lines.append(
            f"By review: {reviewed['edited']} edited, {reviewed['added']} added, "
            f"{left_out} left out."
        )
    if not result.questions:
        return lines
    files = (
        f"--{Path(name).stem} {shlex.quote(str(Path(folder, name)))}" for name in result.written
    )
    return [
        *lines,
        f"Check them in {Path(folder, 'review.xlsx')}, and after editing it run:",
        f"  nuggetjudge questions --apply-review --out {shlex.quote(folder)}",
        "To score answers to them:",
        f"  nuggetjudge score RUN {' '.join(files)} --out results",
    ]
