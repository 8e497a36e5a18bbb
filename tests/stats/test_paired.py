import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from nuggetjudge.stats.paired import holm, paired_p, told_apart, topics_needed


def exact_p(whole_numbers):
    """The distribution of the sum, by convolution."""
    chances = np.ones(1)
    for size in np.abs(whole_numbers):
        chances = (np.pad(chances, (0, 2 * size)) + np.pad(chances, (2 * size, 0))) / 2
    sums = np.arange(len(chances)) - len(chances) // 2
    return chances[np.abs(sums) >= abs(sum(whole_numbers))].sum()


@given(st.lists(st.integers(-12, 12), min_size=1, max_size=16))
def test_few_topics_are_tested_exactly(twelfths):
    assert paired_p([value / 12 for value in twelfths]) == pytest.approx(exact_p(twelfths))


@pytest.mark.parametrize("items", [1, 3, 12, 200])
@pytest.mark.parametrize("topics", [21, 60])
def test_many_topics_come_close_to_the_exact_test(items, topics):
    random = np.random.default_rng(topics)
    for gain in np.linspace(0, 0.3, 20):
        ease = random.beta(2, 2, (2, topics)) * 0.7 + [[gain], [0]]
        counts = np.subtract(*random.binomial(items, ease))
        exact = exact_p(counts)
        assert paired_p(counts / items) == pytest.approx(exact, rel=0.1 if exact > 1e-3 else 0.6)


@given(st.lists(st.floats(-1, 1), max_size=40))
def test_p_does_not_depend_on_the_direction(differences):
    p = paired_p(differences)
    assert 0 < p <= 1
    assert p == paired_p([-value for value in differences])


def test_a_loss_on_every_topic():
    assert paired_p([-0.02] * 20 + [-0.9]) == 2**-20
    assert paired_p([1] * 30 + [-1] * 5) == pytest.approx(stats.binomtest(5, 35).pvalue, rel=0.15)


def test_holm_and_topics_needed():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    spread = np.array([-1, 0, 1.0])
    assert [topics_needed([*spread + effect]) for effect in (0.2, 0.5, 0.8)] == [199, 34, 15]
    assert topics_needed([0.5, 0.5]) == 6
    assert topics_needed([0.5, -0.5]) is None


def test_all_pairs_are_told_apart_by_the_same_test():
    scores = [[1] * 8, [0] * 8, [1] + [0] * 7, [1] + [None] * 7]
    assert told_apart(scores).tolist() == [[0, 1, 1, 0], [-1, 0, 0, 0], [-1, 0, 0, 0], [0] * 4]
    assert told_apart([[1] * 5, [0] * 5]).tolist() == [[0, 0], [0, 0]]
