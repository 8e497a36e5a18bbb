"""How the time to grade by rules grows with the answers, the parts and the length."""

import time
from collections.abc import Mapping

from benchmarks.common import report
from nuggetjudge import score
from tests.helpers import DATA
from tests.judges.seeded_sets import plain_gold, seeded_answers

GOLD = DATA / "deepsearchqa" / "DSQA-full.csv"


def seconds(answers: object, gold: object) -> float:
    start = time.perf_counter()
    score(answers, gold=gold, model="lexical")
    return time.perf_counter() - start


def many(times: int) -> float:
    """So many times 900 answers, all different, so that none is graded only once for two."""
    gold = dict(list(plain_gold(GOLD).items())[:450])
    rows = [row for seed in range(3) for row in seeded_answers(gold, seed)[0]][: 900 * times]
    answers = [
        row | {"run_id": f"r{n // 450}", "answer": f"{row['answer']}\n\nSources: {n}"}
        for n, row in enumerate(rows)
    ]
    return seconds(answers, GOLD)


def wide(parts: int) -> float:
    names = [f"Station Number {number}" for number in range(parts)]
    answer = ", ".join(reversed(names[::2] + [f"Depot {number}" for number in range(parts // 2)]))
    return min(seconds({0: answer}, {0: ", ".join(names)}) for _ in range(3))


def long(words: int, unit: str) -> float:
    return seconds({0: unit * (words // len(unit.split()))}, {0: "Peru, Chad"})


if __name__ == "__main__":
    wide(10)
    report("9,000 answers / 900: time", many(10) / many(1), "about 10")
    report("500 parts / 50: time", wide(500) / wide(50), "at most about 10")
    units: Mapping[str, str] = {
        "prose": "The survey of Peru was long, and it is not done. ",
        "one sentence": "Peru and Mali, or (Togo ",
        "a list": "- Mali: some notes\n",
    }
    for name, unit in units.items():
        report(
            f"50,000 words / 5,000, {name}: time",
            long(50_000, unit) / long(5_000, unit),
            "about 10",
        )
