"""The decider, on invented scores whose true rates are known."""

import numpy as np
import pytest

from biover import Condition, InputError
from biover.evaluation import metrics
from biover_plugins.decision.by_condition import ByCondition

CAMERAS = [(size, yaw, frames) for size in (24, 48, 100) for yaw, frames in ((5, 1), (60, 1), (5, 6))]


def scores_of(rng, noise, people=150, cameras=CAMERAS):
    """Strangers' scores, whose place and spread depend on the camera as those of a GMM do."""
    size, yaw, frames = np.repeat(cameras, people, axis=0).T
    size, yaw = size * rng.uniform(0.9, 1.1, len(size)), yaw + rng.normal(0, 4, len(size))
    mated = np.tile(np.eye(people, dtype=bool), len(cameras))
    spread = np.sqrt(size) * (1 + yaw / 60) * np.where(frames > 1, 1.3, 1)
    scores = (noise(rng, mated.shape) + 3 * mated) * spread - 400 / size + yaw / 5
    yaw *= rng.choice([-1, 1], len(yaw))
    return scores, mated, [Condition(y, 0, s, 0.5, int(n)) for s, y, n in zip(size, yaw, frames, strict=True)]


def normal(rng, shape):
    return rng.standard_normal(shape)


def heavy(rng, shape):
    return rng.standard_t(3, shape)


def skewed(rng, shape):
    return -rng.gumbel(0, 1, shape)


def calibrated(noise=normal, people=150, cameras=CAMERAS, **parameters):
    decider = ByCondition(**parameters)
    decider.calibrate(*scores_of(np.random.default_rng(0), noise, people, cameras))
    return decider


@pytest.fixture(scope="module")
def decider():
    return calibrated()


@pytest.mark.parametrize("noise", [normal, heavy, skewed])
def test_the_stated_rate_holds_at_each_camera_on_new_people(noise):
    scores, mated, conditions = scores_of(np.random.default_rng(1), noise, people=300)
    fmr = calibrated(noise).assess(scores, conditions).fmr
    for camera in np.split(np.arange(fmr.shape[1]), len(CAMERAS)):
        strangers = fmr[:, camera][~mated[:, camera]]
        assert 0.005 <= np.mean(strangers <= 0.01) <= 0.02
        assert np.mean(strangers <= 0.001) <= 0.002
    assert np.mean(fmr[~mated] <= 0.0001) <= 0.00015


def test_likelihood_ratios_are_close_to_the_true_ones_and_capped(decider):
    scores, mated, conditions = scores_of(np.random.default_rng(1), normal)
    lr = decider.assess(scores, conditions).log10_lr
    true = (3 * (normal(np.random.default_rng(2), (2, 100_000)) + np.array([[0], [3]])) - 4.5) / np.log(10)
    assert metrics.cllr(lr[~mated], lr[mated]) == pytest.approx(metrics.cllr(*true), abs=0.03)
    extreme = decider.assess(np.array([[-1e9], [1e9]]), conditions[:1])
    assert extreme.lowest_fmr == pytest.approx(1 / (150 * 149))
    assert extreme.fmr.ravel() == pytest.approx([1, extreme.lowest_fmr])
    assert extreme.log10_lr.ravel() == pytest.approx(np.log10([1 / 150, 150 * 149]), abs=0.5)


def test_a_higher_score_is_never_weaker_evidence(decider):
    conditions = [Condition(yaw, 0, size, 0.5) for size in (15, 30, 500) for yaw in (0, 90)]
    result = decider.assess(np.linspace(-300, 300, 2000)[:, None].repeat(6, axis=1), conditions)
    assert (np.diff(result.fmr, axis=0) <= 1e-12).all()
    assert (np.diff(result.log10_lr, axis=0) >= -1e-12).all()


def test_it_is_cautious_outside_what_it_saw_and_declines_far_outside():
    decider = calibrated(cameras=[(100, 5, 1)] * 3)
    seen, fused, turned = Condition(5, 0, 100, 0.5), Condition(5, 0, 100, 0.5, 8), Condition(80, 0, 100, 0.5)
    result = decider.assess(np.full((1, 4), 28.0), [seen, fused, turned, Condition(5, 0, 30, 0.5)])
    assert result.fmr[0, 1] > 1.2 * result.fmr[0, 0]
    assert result.log10_lr[0, 1] < result.log10_lr[0, 0]
    assert result.doubts[:2] == ["", ""]
    assert "turned 80 degrees, far more than in the calibration" in result.doubts[2]
    assert "30 px high, far smaller" in result.doubts[3]


def test_a_probe_that_is_too_poor_is_told_what_it_needs():
    decider = calibrated(people=20, min_size=20, min_sharpness=0.3, max_yaw=75)
    poor = [Condition(0, 0, 14.2, 0.5), Condition(-80, 0, 50, 0.5), Condition(0, 0, 50, 0.299)]
    assert decider.assess(np.zeros((1, 3)), poor).doubts == [
        "face is 14 px high; needs 20",
        "face is turned 80 degrees; needs 75 or less",
        "face is blurred: its sharpness is 0.29; needs 0.3",
    ]


def test_state_is_a_few_aggregates_that_give_the_same_answers(decider):
    scores, _, conditions = scores_of(np.random.default_rng(1), normal, people=3)
    copy = ByCondition()
    copy.restore(decider.state())
    np.testing.assert_array_equal(copy.assess(scores, conditions).fmr, decider.assess(scores, conditions).fmr)
    assert sum(array.size for array in copy.state().values()) < 1000
    copy.restore({})
    assert not copy.state()


@pytest.mark.parametrize(
    "noise", [lambda rng, shape: np.zeros(shape), lambda rng, shape: rng.integers(0, 3, shape)]
)
def test_scores_that_tie_are_never_called_rarer_than_they_are(noise):
    mated, conditions = np.eye(80, dtype=bool), [Condition(0, 0, 50, 0.5)] * 80
    scores = noise(np.random.default_rng(0), mated.shape).astype(float)
    decider = ByCondition()
    decider.calibrate(scores, mated, conditions)
    result = decider.assess(scores, conditions)
    assert result.fmr.min() > 0.3
    assert np.isfinite(result.log10_lr).all()


def test_one_person_is_not_enough():
    with pytest.raises(InputError, match="at least two people"):
        calibrated(people=1)


@pytest.mark.parametrize("noise", [normal, heavy, skewed])
def test_the_stated_fnmr_holds_at_each_camera_on_new_people(noise):
    scores, mated, conditions = scores_of(np.random.default_rng(1), noise, people=400)
    fnmr = calibrated(noise, people=300).assess(scores, conditions).fnmr
    for camera in np.split(np.arange(fnmr.shape[1]), len(CAMERAS)):
        assert 0.01 <= np.mean(fnmr[:, camera][mated[:, camera]] <= 0.05) <= 0.1
