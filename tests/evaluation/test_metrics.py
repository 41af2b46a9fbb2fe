import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.isotonic import IsotonicRegression

from biover.evaluation import metrics
from biover.evaluation.comparisons import Comparisons, Side
from biover.evaluation.summary import equal_error_rate, summarise

tied_scores = st.lists(st.integers(0, 8).map(float) | st.just(math.nan), min_size=1, max_size=25)


@pytest.mark.parametrize(
    ("non_mated", "mated", "threshold", "fmr", "fnmr"),
    [
        ([1, 2, 3], [4, 5, 6], 3.5, 0, 0),
        ([1, 2, 3, 4], [3, 4, 5, 6], 3.5, 0.25, 0.25),
        ([1, 2, 2, 3], [2, 4], 2.5, 0.25, 0.5),
    ],
)
def test_the_eer_agrees_with_bob_measure(non_mated, mated, threshold, fmr, fnmr):
    assert metrics.eer_threshold(non_mated, mated) == threshold
    assert metrics.error_rates(non_mated, mated, threshold) == (fmr, fnmr)
    assert metrics.eer(non_mated, mated) == (fmr + fnmr) / 2


@pytest.mark.parametrize(
    ("non_mated", "target", "threshold", "fmr"),
    [
        (range(1, 11), 0.25, 9, 0.2),
        (range(1, 11), 0.05, math.nextafter(10, 11), 0),
        ([1, 2, 3, 3, 4], 0.4, 4, 0.2),
    ],
)
def test_thresholds_agree_with_bob_measure(non_mated, target, threshold, fmr):
    assert metrics.fmr_threshold(non_mated, target) == threshold
    assert metrics.error_rates(non_mated, [0], threshold)[0] == fmr


@given(tied_scores, tied_scores)
def test_no_threshold_brings_the_two_errors_closer_than_that_of_the_eer(non_mated, mated):
    lowest = [np.nan_to_num(side, nan=-1) for side in (non_mated, mated)]
    gaps = [abs(np.mean(lowest[0] >= at) - np.mean(lowest[1] < at)) for at in range(-1, 10)]
    fmr, fnmr = metrics.error_rates(non_mated, mated, metrics.eer_threshold(non_mated, mated))
    assert abs(fmr - fnmr) == pytest.approx(min(gaps))


def test_a_failure_is_the_lowest_score():
    assert metrics.fnmr_at_fmr([1, 2, 3, math.nan], [5, math.nan], 0.25) == 0.5
    assert metrics.eer([math.nan], [math.nan]) == 0.5


def test_cllr_is_one_bit_for_no_evidence_and_punishes_confident_errors():
    assert metrics.cllr([0, math.nan], [0]) == 1
    assert metrics.cllr([-1], [1]) == pytest.approx(math.log2(1.1))
    assert metrics.cllr([3], [-3]) == pytest.approx(math.log2(1001))


@given(tied_scores, tied_scores)
def test_minimum_cllr_is_that_of_an_isotonic_fit_to_every_score(non_mated, mated):
    scores = np.nan_to_num(non_mated + mated, nan=-1)
    labels = np.repeat([0, 1], [len(non_mated), len(mated)])
    weights = np.where(labels, 1 / len(mated), 1 / len(non_mated))
    posterior = IsotonicRegression().fit_transform(scores, labels, sample_weight=weights)
    expected = -(weights * np.log2(np.where(labels, posterior, 1 - posterior))).sum() / 2
    assert metrics.min_cllr(non_mated, mated) == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.integers(0, 3), min_size=24, max_size=24))
def test_histograms_side_by_side_keep_their_own_minimum_cllr(counts):
    non_mated, mated = np.reshape(counts, (2, 3, 4))
    alone = [
        metrics.min_cllr(*(np.repeat(range(4), side) for side in row))
        for row in zip(non_mated, mated, strict=True)
    ]
    assert metrics.binned_min_cllr(non_mated, mated) == pytest.approx(alone, nan_ok=True)


def crowd(rng, people=60, repeats=1):
    """Some people score high against everyone, and each one's probe is there `repeats` times."""
    lamb, wolf = rng.normal(0, 0.5, (2, people))
    score = lamb[:, None] + wolf + rng.normal(0, math.sqrt(0.5), (people, people)) + 2 * np.eye(people)
    score = np.repeat(score, repeats, axis=1)
    sides = [
        Side.of(np.repeat(np.arange(people), n), [True] * people * n, [""] * people * n) for n in (1, repeats)
    ]
    return Comparisons(
        *sides, score, score * 0 + 0.5, (2 * score - 2) / math.log(10), score >= 1.645, np.isnan(score)
    )


def test_intervals_hold_the_true_rates_about_as_often_as_they_say():
    rng = np.random.default_rng(0)
    truth = {"far": 0.05, "eer": 0.1587, "frr": 0.3613}
    figures = [summarise(crowd(rng)).figures for _ in range(40)]
    for name, rate in truth.items():
        assert np.mean([one[name].low <= rate <= one[name].high for one in figures]) >= 0.85
        spread = np.std([one[name].value for one in figures])
        assert np.mean([one[name].high - one[name].low for one in figures]) < 6 * spread


def test_two_people_give_cllr_no_interval():
    cost = summarise(crowd(np.random.default_rng(0), people=2)).figures["cllr"]
    assert cost.value > 0
    assert np.isnan([cost.low, cost.high]).all()


def test_the_eer_alone_is_that_of_the_summary():
    table = crowd(np.random.default_rng(0), people=12)
    assert equal_error_rate(table) == summarise(table).figures["eer"]


def test_more_copies_of_the_same_people_narrow_no_interval():
    once, often = (summarise(crowd(np.random.default_rng(0), repeats=n)).figures for n in (1, 8))
    for name in "far", "frr", "cllr":
        assert (often[name].low, often[name].high) == pytest.approx((once[name].low, once[name].high))
