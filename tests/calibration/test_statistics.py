"""Against scipy, scikit-learn and krippendorff, on seeded random inputs."""

from itertools import combinations

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from nuggetjudge import calibrate
from nuggetjudge.stats.agreement import label_statistics
from nuggetjudge.stats.ranking import rank_statistics
from nuggetjudge.stats.resampling import proportion, topic_weights

pytestmark = pytest.mark.filterwarnings("ignore:Precision loss")


def leaderboard(scores):
    return [
        {"run": f"r{run}", "topic": f"t{topic}", "measure": "m", "value": value}
        for (run, topic), value in np.ndenumerate(scores)
        if not np.isnan(value)
    ]


def by_scipy(human, judged):
    means = [np.nanmean(side, 1).round(10) for side in (human, judged)]
    present = ~np.isnan(human)
    by_topic = [
        stats.kendalltau(a[p], b[p])[0]
        for a, b, p in zip(human.T, judged.T, present.T, strict=True)
    ]

    def outcome(side, a, b):
        test = stats.ttest_rel(side[a], side[b], nan_policy="omit")
        return np.sign(test.statistic) if test.pvalue < 0.05 else 0

    pairs = [
        (a, b) for a, b in combinations(range(len(human)), 2) if sum(present[a] & present[b]) > 1
    ]
    return {
        "tau_run": stats.kendalltau(*means)[0],
        "spearman": stats.spearmanr(*means)[0],
        "tau_top": stats.weightedtau(*means)[0],
        "tau_topic": np.nanmean(by_topic),
        "tau_pooled": stats.kendalltau(human[present], judged[present])[0],
        "significance_agreement": np.mean(
            [outcome(human, *p) == outcome(judged, *p) for p in pairs]
        ),
    }


@pytest.mark.parametrize("seed", range(6))
def test_rank_statistics_with_ties_and_gaps(seed):
    random = np.random.default_rng(seed)
    human = random.binomial(4, random.random((9, 1)), (9, 8)) / 4
    judged = np.clip(human + random.integers(-1, 2, human.shape) / 4, 0, 1)
    gaps = random.random(human.shape) < seed % 2 * 0.1
    human[gaps] = judged[gaps] = np.nan
    found = calibrate(human=leaderboard(human), judged=leaderboard(judged)).measures["m"]
    for name, expected in by_scipy(human, judged).items():
        assert getattr(found, name).value == pytest.approx(expected), name
    weights = topic_weights(8, 1, seed)
    resample = np.repeat(np.arange(8), weights[1].astype(int))
    replicates = rank_statistics(human, judged, weights)
    for name, expected in by_scipy(human[:, resample], judged[:, resample]).items():
        assert replicates[name].values[1] == pytest.approx(expected), name


@pytest.mark.parametrize("seed", range(6))
def test_label_statistics(seed):
    random = np.random.default_rng(seed)
    human = random.integers(0, 2 + seed, 200)
    judged = np.where(random.random(200) < 0.5, human, random.integers(0, 3, 200))
    sides = [
        [{"topic": n % 7, "item": n, "label": int(label)} for n, label in enumerate(side)]
        for side in (human, judged)
    ]
    found = calibrate(human=sides[0], judged=sides[1]).labels
    assert found.agreement.value == pytest.approx(np.mean(human == judged))
    for ours, weights in ((found.kappa, None), (found.kappa_weighted, "linear")):
        assert ours.value == pytest.approx(cohen_kappa_score(human, judged, weights=weights))
    for ours, level in ((found.alpha, "nominal"), (found.alpha_ordinal, "ordinal")):
        expected = krippendorff.alpha([human, judged], level_of_measurement=level)
        assert ours.value == pytest.approx(expected)
    assert found.confusion["1"]["0"] == sum((human == 1) & (judged == 0))


def test_wilsons_interval():
    expected = stats.binomtest(3, 50).proportion_ci(method="wilson")
    assert (proportion(3, 50).low, proportion(3, 50).high) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("topics", [10, 21])
def test_intervals_cover_what_they_claim(topics):
    """The target is the statistic's mean over many sets of as many topics."""
    random = np.random.default_rng(topics)
    quality, quirk = np.linspace(0, 0.5, 20)[:, None], random.normal(0, 0.03, (20, 1))
    weights, found = topic_weights(topics, 200, 0), []
    for _ in range(300):
        human = quality + random.normal(0, 0.2, topics) + random.normal(0, 0.2, (20, topics))
        judged = human + quirk + random.normal(0, 0.2, human.shape)
        cells = random.dirichlet([9, 1, 1, 2, 2, 2, 1, 1, 6], topics)
        replicates = rank_statistics(human, judged, weights)
        replicates |= label_statistics(random.multinomial(100, cells).reshape(-1, 3, 3), weights)
        del replicates["human_self"]
        found.append({name: own.statistic() for name, own in replicates.items()})
    for name in found[0]:
        target = np.mean([trial[name].value for trial in found])
        coverage = np.mean([trial[name].low <= target <= trial[name].high for trial in found])
        print(name, coverage)
        assert coverage >= 0.92, name


@pytest.mark.parametrize(
    ("scores", "reason"),
    [(np.array([[0.1, 0.5, 0.9]]), "fewer than two runs"), (np.ones((3, 3)), "the same score")],
)
def test_an_undefined_statistic_says_why(scores, reason):
    result = calibrate(human=leaderboard(scores), judged=leaderboard(scores))
    assert result.measures["m"].tau_run.value is None
    assert reason in result.measures["m"].tau_run.reason
    assert "NaN" not in result.model_dump_json()
