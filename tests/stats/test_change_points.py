import numpy as np
import pytest

from nuggetjudge.stats.change_points import change_points

NIGHTS = np.arange(30)


def nightly(random, drop=0 * NIGHTS, topics=20, items=5, nightly_noise=0.0, ease=None):
    """Each night, each of a topic's items is found with a chance that belongs to the topic."""
    ease = random.beta(4, 2, topics) if ease is None else np.full(topics, ease)
    shift = drop + nightly_noise * random.normal(size=len(drop))
    return random.binomial(items, np.clip(ease - shift[:, None], 0, 1)) / items


def starts(scores):
    return [point.start for point in change_points(scores)]


@pytest.mark.parametrize(
    "shape",
    [{}, {"items": 1, "topics": 5}, {"items": 1, "ease": 0.995}, {"nightly_noise": 0.05}],
    ids=["graded", "right or wrong", "rare flips", "whole nights vary"],
)
def test_no_drop_seldom_raises_an_alarm(shape):
    random = np.random.default_rng(0)
    assert np.mean([bool(starts(nightly(random, **shape))) for _ in range(150)]) <= 0.05


def test_a_drop_is_found_within_one_night():
    random, found = np.random.default_rng(0), []
    for night in random.integers(3, 28, 60):
        alarms = starts(nightly(random, 0.15 * (night <= NIGHTS)))
        found.append(len(alarms) == 1 and abs(alarms[0] - night) <= 1)
    assert np.mean(found) >= 0.9


@pytest.mark.parametrize(
    ("bad_nights", "changes"),
    [([29], [29]), ([0], [1]), (range(10, 15), [10, 15]), ([5, 6, 15], [5, 7, 15, 16])],
)
def test_dips_are_found_with_their_ends(bad_nights, changes):
    assert starts(nightly(np.random.default_rng(0), 0.6 * np.isin(NIGHTS, bad_nights))) == changes


def test_a_steady_system_that_loses_one_topic_for_good():
    scores = np.ones((30, 20))
    scores[29, 3] = 0
    assert starts(scores) == []
    scores[12:, 3] = 0
    assert starts(scores) == [12]


def test_missing_topics_are_no_change():
    scores = np.tile(np.linspace(0, 1, 20), (30, 1))
    scores[15:, 10:] = np.nan
    assert starts(scores) == []


def test_two_scorings_need_as_many_topics_as_a_comparison():
    assert (starts([[1] * 6, [0] * 6]), starts([[1] * 5, [0] * 5]), starts([[1]])) == ([1], [], [])
