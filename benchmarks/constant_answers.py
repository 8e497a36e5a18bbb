"""What one answer earns when given to every question of DeepSearchQA. It fills a table of the docs.

python -m benchmarks.constant_answers [MODEL]
"""

import logging
import sys
from collections import Counter
from collections.abc import Callable, Sequence

from benchmarks.agreement import fill
from nuggetjudge import score
from tests.helpers import DATA
from tests.judges.seeded_sets import lines, plain_gold

GOLD = DATA / "deepsearchqa" / "DSQA-full.csv"
SIZES = (5, 20, 100)
_FRAMES = ("{} is one.", "I pick {}.", "Surely {} fits.", "Go with {}.", "{} counts too.")
LAYOUTS: dict[str, Callable[[Sequence[str]], str]] = {
    "commas": ", ".join,
    "spaces": " ".join,
    "bullets": lambda names: lines("- {part}", names),
    "a table of three columns": lambda names: (
        "| A | B | C |\n|-|-|-|\n"
        + "\n".join(f"| {' | '.join(names[n : n + 3])} |" for n in range(0, len(names), 3))
    ),
    "one name, and the rest in brackets": lambda names: f"{names[0]} ({', '.join(names[1:])})",
    "a sentence for each": lambda names: " ".join(
        _FRAMES[n % len(_FRAMES)].format(name) for n, name in enumerate(names)
    ),
}


def commonest_parts() -> list[str]:
    """A cheat who has read the gold would choose these."""
    worth: Counter[str] = Counter()
    for parts in plain_gold(GOLD).values():
        worth.update(dict.fromkeys(parts, 1 / len(parts)))
    return [name for name, _ in worth.most_common(max(SIZES))]


def earned(answer: str, model: str) -> float:
    scores = score(dict.fromkeys(range(900), answer), gold=GOLD, model=model, progress=False)
    return scores.value("set_f1_all") or 0


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    names, model = commonest_parts(), [*sys.argv, "lexical"][1]
    rows = [
        [layout, *(f"{earned(write(names[:size]), model):.3f}" for size in SIZES)]
        for layout, write in LAYOUTS.items()
    ]
    fill("docs/set-answers.md", "constant", ["Layout", *(f"{n} names" for n in SIZES)], rows)
