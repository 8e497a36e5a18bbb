import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_expit, ndtr

from nuggetjudge.battles.standings import Result, order_effects, standings
from nuggetjudge.stats.bradley_terry import fit, ratings

TIE = 0.2


def simulated(rng, skills, topics, shared):
    """`shared` is the part of the noise that lies in the answer, and so in all of its battles."""
    runs = len(skills)
    answers = skills + rng.normal(0, np.sqrt(shared / 2), (topics, runs))
    lead = answers[:, :, None] - answers[:, None, :]
    lead = lead + rng.normal(0, np.sqrt(1 - shared), lead.shape)
    credits = np.where(np.abs(lead) < TIE, 0.5, lead > 0)
    return np.triu(credits, 1) + np.triu(1 - credits, 1).transpose(0, 2, 1)


def coverage(topics, runs, spread, shared, trials):
    """For each run, how often its interval holds the rating that endless topics would give."""
    rng, skills = np.random.default_rng(0), np.linspace(0, spread, runs)
    lead = skills[:, None] - skills
    truth = fit((ndtr(lead - TIE) + ndtr(lead + TIE)) / 2 * (1 - np.eye(runs)), np.zeros(runs))
    found = (ratings(simulated(rng, skills, topics, shared)) for _ in range(trials))
    return np.mean([np.abs(values - truth) <= margins for values, margins in found], axis=0)


FIELDS = [(2, 0.3, 1), (2, 1.5, 1), (6, 1, 0), (6, 2, 0.8), (12, 1.5, 1)]


@pytest.mark.parametrize("topics", [10, 21])
@pytest.mark.parametrize(("runs", "spread", "shared"), FIELDS)
def test_intervals_cover_what_they_claim(topics, runs, spread, shared):
    covered = coverage(topics, runs, spread, shared, trials=120)
    assert covered.mean() >= 0.93
    assert covered.min() >= 0.9


def test_the_fit_is_the_maximum_of_the_likelihood():
    credits = simulated(np.random.default_rng(1), np.linspace(0, 2, 5), 30, 0.5).sum(0)
    best = minimize(lambda r: -(credits * log_expit(r[:, None] - r)).sum(), np.zeros(5)).x
    assert fit(credits, np.zeros(5)) == pytest.approx(best - best.mean(), abs=1e-4)


@pytest.mark.parametrize(("topics", "runs"), [(3, 2), (300, 2), (10, 40)])
def test_a_strict_order_has_finite_ratings_and_intervals_with_a_width(topics, runs):
    values, margins = ratings(np.tile(np.triu(np.ones((runs, runs)), 1), (topics, 1, 1)))
    assert np.isfinite([values, margins]).all()
    assert (np.diff(values) < 0).all()
    assert (margins > 0.5).all()
    assert values.sum() == pytest.approx(0, abs=1e-6)


def test_groups_that_never_meet_get_no_ratings():
    results = [Result(t, *pair, 1, 1, False) for t in "12" for pair in ("ab", "cd")]
    board, _ = standings(results, "abcd", ranked=True)
    assert {(own.rank, own.rating.value) for own in board} == {(None, None)}


@pytest.mark.parametrize("topics", [10, 21])
def test_the_interval_of_position_bias_covers(topics):
    rng, hits = np.random.default_rng(0), 0
    for _ in range(300):
        leanings = rng.uniform(0, 0.6, topics)
        results = [
            Result(str(topic), "a", "b", 1, float(rng.random() > leaning), False)
            for topic, leaning in enumerate(leanings)
            for _ in range(6)
        ]
        bias = order_effects(results)["position_bias"]
        hits += bias.low <= 0.3 <= bias.high
    assert hits / 300 >= 0.92
