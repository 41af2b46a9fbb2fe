"""Between a match and a clear stranger."""

import numpy as np
import pytest

import biover
from benchmarks.data import rows
from benchmarks.fairness import pairs
from biover.workers import map_items
from tests.support.people import passport, snapshot


@pytest.fixture(scope="module")
def tiny_profiles(default, data):
    """60 holders, and a 24 px profile of each."""
    cfp = rows("cfp", "test")
    templates = [default.enrol(row["path"]) for row in cfp if row["path"].endswith("frontal_02.jpg")][:60]
    profiles = [pairs.at_size(row, 24) for row in cfp if row["path"].endswith("profile_01.jpg")][:60]
    return templates, list(map_items(pairs.observe, default, profiles))


def test_a_holder_in_a_poor_picture_is_seldom_told_no_match(default, tiny_profiles):
    verdicts = [default.judge(*claim) for claim in zip(*tiny_profiles, strict=True)]
    assert sum(verdict.code == "no_match" for verdict in verdicts) <= 7
    borderline = [verdict for verdict in verdicts if verdict.code == "borderline"]
    assert len(borderline) > 30
    assert all(
        verdict.outcome == "inconclusive" and "take a larger" in verdict.reason for verdict in borderline
    )


def test_no_match_is_never_said_against_the_evidence(default, tiny_profiles):
    decisions = default.decide(*tiny_profiles)
    refused = ~decisions.matches & ~decisions.inconclusive
    assert refused.any()
    assert np.all(decisions.fnmr[refused] <= 0.05)
    assert np.all(decisions.log10_lr[refused] <= 0)


def test_a_clear_stranger_gets_no_match_with_the_holders_rate(default):
    verdict = default.compare(passport(0), snapshot(1)).verdict
    assert (verdict.outcome, verdict.fnmr < 0.01) == (biover.Outcome.NO_MATCH, True)
    assert "the holder scores this low in under 1%" in verdict.reason
