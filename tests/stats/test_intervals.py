import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nuggetjudge.stats.intervals import mean_interval, student_interval, wilson_interval

SHAPES = {
    "thirds": lambda random, rate, size: random.binomial(3, rate, size) / 3,
    "skewed": lambda random, rate, size: random.beta(rate, 1 - rate, size),
    "mostly perfect": lambda random, rate, size: np.maximum(
        random.random(size) < 2 * rate - 1, random.random(size)
    ),
}


@pytest.mark.parametrize("topics", [5, 10, 50])
def test_right_or_wrong_scores_are_covered_at_every_rate(topics):
    hits = np.arange(topics + 1)
    low, high = np.array([mean_interval([1] * k + [0] * (topics - k)) for k in hits]).T
    for rate in np.linspace(0.01, 0.99, 99):
        assert stats.binom.pmf(hits, topics, rate) @ ((low <= rate) & (rate <= high)) >= 0.95


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("topics", [5, 10, 50])
def test_graded_scores_are_covered(shape, topics):
    random = np.random.default_rng(topics)
    for rate in (0.5, 0.8, 0.95):
        samples = SHAPES[shape](random, rate, (600, topics)).tolist()
        assert np.mean([low <= rate <= high for low, high in map(mean_interval, samples)]) >= 0.93


def test_scores_away_from_the_limits_get_about_students_width():
    values = np.random.default_rng(0).beta(6, 4, 21).tolist()
    assert np.ptp(mean_interval(values)) == pytest.approx(np.ptp(student_interval(values)), 0.05)


@given(st.lists(st.floats(0, 1), min_size=2, max_size=30))
def test_an_interval_has_a_width_and_holds_its_mean(values):
    low, high = mean_interval(values)
    assert 0 <= low <= math.fsum(values) / len(values) <= high <= 1
    assert low < high
    assert mean_interval([4 - 2 * v for v in values], (2, 4)) == pytest.approx(
        (4 - 2 * high, 4 - 2 * low), abs=1e-3
    )


def test_one_slight_miss_does_not_narrow_a_perfect_score():
    assert mean_interval([1] * 10) == pytest.approx((0.6915, 1), abs=1e-4)
    assert mean_interval([1] * 9 + [0.99])[0] == pytest.approx(0.69, abs=0.01)


def test_the_other_intervals():
    assert mean_interval([3]) is None
    assert mean_interval([0, 1, 8], (0, math.inf)) == (0, pytest.approx(13.828, abs=1e-3))
    assert wilson_interval(0, 10) == pytest.approx((0, 0.2775), abs=1e-4)
