import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from nuggetjudge import calibrate
from nuggetjudge.stats.resampling import correlation


@pytest.mark.parametrize("scipys", [pearsonr, spearmanr])
def test_weighted_correlations_are_scipys_on_repeated_units(scipys):
    first, second, weights = np.random.default_rng(0).integers(0, 4, (3, 60))
    expected = scipys(first.repeat(weights), second.repeat(weights)).statistic
    assert correlation(first, second, [weights], scipys is spearmanr)[0] == pytest.approx(expected)


@pytest.mark.parametrize("study", ["credibility-expertqa", "credibility-lin"])
def test_the_ratings_beat_the_top_level_domain(data, study):
    result = calibrate(study, model="lexical", resamples=100)
    ours, baseline = result.figures, result.baselines["top_level_domain"].figures
    assert ours["spearman"].low < ours["spearman"].value < ours["spearman"].high
    assert ours["spearman"].value > baseline["spearman"].value
    assert baseline["share_rated"].value < ours["share_rated"].value < 1
