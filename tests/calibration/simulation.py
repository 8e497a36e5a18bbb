"""Draw and correct many times on labels that are all known, to see what the intervals cover."""

import numpy as np

from nuggetjudge.calibration.correction.population import Population
from nuggetjudge.calibration.correction.sampling import RECOMMENDED_SIZE
from nuggetjudge.stats.ppi import draw, estimate, within_bounds


def simulate(human, judged, measure="nugget_vital_strict", trials=200):
    """Coverage averaged over the runs that are not labelled whole, and the two mean widths."""
    random = np.random.default_rng(0)
    population = Population(judged, measure)
    truth = {judgment.key: judgment.value for judgment in human.judgments}
    rows = []
    for run, own in population.runs.items():
        labels = np.array([population.counted(truth[judgment.key]) for judgment in own.judgments])
        predictions, target = population.predictions(run), human.value(measure, run)
        for _ in range(trials if len(labels) > RECOMMENDED_SIZE else 0):
            drawn, chances = draw(own.shares, random.random(len(labels)), RECOMMENDED_SIZE)
            estimates = estimate(own.shares, predictions, drawn, chances, labels[drawn])
            helped, alone = within_bounds(*estimates, own.shares.sum())
            covered = helped.low - 1e-9 <= target <= helped.high + 1e-9
            rows.append((covered, helped.high - helped.low, alone.high - alone.low))
    assert all(helped <= alone for _, helped, alone in rows)
    return tuple(np.mean(rows, axis=0))
