"""What the intervals of `correct` cover, on labels that are all known."""

from benchmarks.common import ASSIGNMENTS, report
from nuggetjudge import score
from tests.calibration.simulation import simulate

if __name__ == "__main__":
    human = score(ASSIGNMENTS, use_labels=True)
    for model in ("lexical", "local-1"):  # Later local judges were trained on these topics.
        coverage, width, alone = simulate(human, score(ASSIGNMENTS, model=model))
        report(f"{model}: coverage in per cent", 100 * coverage, "about 95")
        report(f"{model}: width, against the labels alone", width / alone, "below 1")
