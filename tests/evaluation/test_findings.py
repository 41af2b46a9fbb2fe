"""Findings and differences, on invented outcomes whose truth is known."""

import numpy as np
import pytest

from biover.evaluation import sentences
from biover.evaluation.comparisons import Comparisons, Side
from biover.evaluation.differences import Contest, Difference
from biover.evaluation.findings import Finding, Standing
from biover.evaluation.summary import summarise


def side(count, failed=0):
    acquired = np.arange(count) < count - failed
    return Side(
        np.arange(count), np.ones(count, bool), acquired, np.where(acquired, "", "no face").astype(object)
    )


def summary_of(score, threshold, failed=0):
    """Of one probe for each person. The last `failed` of them show no face."""
    probes = side(len(score), failed)
    score, unknown = np.where(probes.acquired, score, np.nan), np.full(score.shape, np.nan)
    matches = score >= threshold
    return summarise(Comparisons(side(len(score)), probes, score, unknown, unknown, matches, np.isnan(score)))


def standing(people, rate, target=0.01, *, name="", seed=0, failed=0):
    """Strangers pass at that rate, and holders always."""
    score = np.random.default_rng(seed).random((people, people)) + np.eye(people)
    return Standing(name, summary_of(score, 1 - rate, failed), target)


def test_probes_with_no_face_earn_no_pass():
    assert standing(30, 0).status == "meets"
    failing = standing(30, 0, failed=25)
    assert (failing.status, failing.people_needed > 30) == ("undecided", True)
    assert standing(30, 0, failed=30).status == "undecided"


def test_the_people_needed_for_no_errors_are_just_enough():
    needed = standing(10, 0).people_needed
    assert [standing(people, 0).status for people in (needed - 1, needed)] == ["undecided", "meets"]


@pytest.mark.parametrize(("rate", "settled"), [(0.006, "meets"), (0.015, "exceeds")])
def test_the_people_needed_are_about_right(rate, settled):
    needed = np.median([standing(30, rate, seed=seed).people_needed or 30 for seed in range(15)])

    def share(people):
        return np.mean([standing(int(people), rate, seed=seed).status == settled for seed in range(20, 35)])

    assert share(needed / 2) < 0.5 < share(1.5 * needed)


def test_one_failing_group_fails_the_system_and_heads_the_report():
    groups = [standing(60, 0.002, name="age = adult"), standing(40, 0.05, name="age = child")]
    finding = Finding(standing(200, 0.004), [*groups, standing(4, 0.2, name="age = old")], unread=0)
    assert (finding.overall.status, finding.status) == ("meets", "exceeds")
    assert sentences.headline(finding) == "Exceeds its target FMR of 1% for age = child"
    assert finding.as_dict()["worst_group"]["name"] == "age = child"
    assert Finding(finding.overall, groups[:1], unread=0).status == "meets"
    assert Finding(finding.overall, groups[:1], unread=1).status == "undecided"
    assert Finding(finding.overall, [standing(4, 0)], unread=0).status == "undecided"


def scores(people, separation, seed=0, noise_seed=1):
    """People differ much in how easy they are, and systems agree on that."""
    shared = np.random.default_rng(seed).normal(size=(people, people)) * (1 + np.eye(people))
    own = np.random.default_rng([seed, noise_seed]).normal(0, 0.2, shared.shape)
    return shared + own + separation * np.eye(people)


def test_pairing_finds_a_gain_that_the_separate_intervals_hide():
    first, second = summary_of(scores(300, 3), 2.5), summary_of(scores(300, 3.5, noise_seed=2), 2.5)
    assert second.figures["eer"].high > first.figures["eer"].low
    difference = Difference.of(first, second)
    assert difference.figures["eer"].value == second.figures["eer"].value - first.figures["eer"].value
    contest = Contest(("old", "new"), difference, {"size": {"24": Difference.of(second, first)}})
    assert sentences.verdict(contest) == "new is better than old"
    assert sentences.margins(contest)[1] == "old is better in 1 of the 1 groups: size = 24."


def test_equal_systems_are_seldom_told_apart():
    def winner(seed):
        return Difference.of(*(summary_of(scores(80, 3, seed, own), 2.5) for own in (1, 2))).winner

    assert sum(winner(seed) is not None for seed in range(30)) <= 3


def test_a_looser_threshold_is_not_better():
    difference = Difference.of(*(summary_of(scores(100, 3), threshold) for threshold in (3, 1.5)))
    verdict = sentences.verdict(Contest(("strict", "loose"), difference, {}))
    assert verdict == "Neither is better: loose accepts more holders, and more strangers too"


def test_a_handful_of_people_name_no_winner():
    assert Difference.of(summary_of(scores(5, -9), 2.5), summary_of(scores(5, 20), 2.5)).winner is None
