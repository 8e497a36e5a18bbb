import numpy as np
import pytest
from scipy.stats import spearmanr

from nuggetjudge import calibrate
from nuggetjudge.calibration.whole.credibility import _spearman


def test_weighted_spearman_is_scipys_on_repeated_units():
    first, second, weights = np.random.default_rng(0).integers(0, 4, (3, 60))
    expected = spearmanr(first.repeat(weights), second.repeat(weights)).statistic
    assert _spearman(first, second, [weights])[0] == pytest.approx(expected)


@pytest.mark.parametrize("study", ["credibility-expertqa", "credibility-lin"])
def test_the_ratings_beat_the_top_level_domain(data, study):
    result = calibrate(study, model="lexical", resamples=100)
    ours, baseline = result.figures, result.baselines["top_level_domain"].figures
    assert ours["spearman"].low < ours["spearman"].value < ours["spearman"].high
    assert ours["spearman"].value > baseline["spearman"].value
    assert baseline["share_rated"].value < ours["share_rated"].value < 1
