"""The cases of `set_answers.txt`."""

from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

CASES = Path(__file__).with_name("set_answers.txt")
TYPES = {"set": "Set Answer", "single": "Single Answer"}


class Written(NamedTuple):
    kind: str
    gold: dict[str, str]
    answer: str
    f1: float
    missed: bool


def written(path: Path = CASES) -> Iterator[Written]:
    kind, gold = "", {}
    for line in path.read_text("utf-8").splitlines():
        first, _, rest = line.strip().replace("\\n", "\n").partition(" ")
        if first == "##":
            kind = rest
        elif first in TYPES:
            answer, question = rest.split(" ? ")
            gold = {"problem": question, "answer": answer, "answer_type": TYPES[first]}
        elif line.startswith(" "):
            yield Written(kind, gold, rest, float(Fraction(first.lstrip("~"))), first[0] == "~")
