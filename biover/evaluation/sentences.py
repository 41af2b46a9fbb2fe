"""What an evaluation found, in the words that head its report."""

import math
from collections import Counter

from biover.evaluation.differences import Contest
from biover.evaluation.evaluating import Evaluation
from biover.evaluation.findings import Finding, Standing, Status
from biover.evaluation.wording import interval, percent, points

MAX_GROUPS_NAMED = 6
_AGAINST_TARGET = {
    Status.MEETS: "which meets the target",
    Status.UNDECIDED: "which could lie on either side of the target",
    Status.EXCEEDS: "which exceeds the target",
}
_COMPARED = {"eer": "EER", "frr": "FRR", "far": "FAR"}


def headline(finding: Finding) -> str:
    target, group = f"its target FMR of {100 * finding.overall.target:g}%", finding.worst_group
    if finding.overall.status is Status.EXCEEDS:
        return f"Exceeds {target}"
    if group and group.status is Status.EXCEEDS:
        return f"Exceeds {target} for {group.name}"
    if finding.status is Status.MEETS:
        return f"Meets {target}{', overall and in every group' if group else ''}"
    if finding.unread:
        return f"Not shown to meet {target}: files are missing or unreadable"
    if finding.overall.status is Status.MEETS:
        return f"Meets {target} overall, but some groups are undecided"
    return f"Not shown to meet {target}"


def grounds(evaluation: Evaluation) -> list[str]:
    """The sentences behind the headline."""
    finding, lines = evaluation.finding, []
    if finding.unread:
        lines.append(
            f"{finding.unread:,} of the references and probes could not be read. They are left out of every "
            "figure, and there is no pass until they are mended or taken off the list."
        )
    if not finding.overall.summary.counts["decided_pairs"]:
        return [*lines, "No stranger's attempt was decided, so there is no false match rate to judge."]
    lines.append(f"Overall, {_rate(finding.overall)}")
    if group := finding.worst_group:
        rank = "worst" if group.fmr.value > 0 else "least measured"
        lines += [f"The {rank} group is {group.name}, where {_rate(group)}", _tally(finding)]
    return [*lines, *_holders(finding)]


def _rate(standing: Standing) -> str:
    fmr, needed = standing.fmr, standing.people_needed
    text = "no stranger's attempt was decided."
    if not math.isnan(fmr.value):
        text = (
            f"the FMR is {percent(fmr.value)} ({interval('fmr', fmr)}), {_AGAINST_TARGET[standing.status]}."
        )
    if needed:
        people = standing.summary.counts["people"]
        return f"{text} About {needed:,} people would settle it; there are {people:,}."
    if standing.status is Status.UNDECIDED:
        return f"{text} It lies so near the target that no list of a practical size would settle it."
    return text


def _tally(finding: Finding) -> str:
    counts = Counter(group.status for group in finding.groups)
    return (
        f"Groups that exceed it: {counts[Status.EXCEEDS]}; that meet it: {counts[Status.MEETS]}; "
        f"too small to tell: {counts[Status.UNDECIDED]}."
    )


def _holders(finding: Finding) -> list[str]:
    overall = finding.overall.summary.figures["frr"].value
    if math.isnan(overall):
        return []
    text = f"{percent(1 - overall)} of holders' attempts were accepted"
    rejected = {group.name: group.summary.figures["frr"] for group in finding.groups}
    if clearly_worse := [name for name, rate in rejected.items() if rate.low > overall]:
        name = max(clearly_worse, key=lambda name: rejected[name].value)
        text += f", but only {percent(1 - rejected[name].value)} for {name}"
    return [f"{text}."]


def verdict(contest: Contest) -> str:
    """Which of two systems is better."""
    difference, names = contest.overall, contest.names
    if (winner := difference.winner) is not None:
        return f"{names[winner]} is better than {names[1 - winner]}"
    if (lenient := difference.winner_of("frr")) is not None:
        return f"Neither is better: {names[lenient]} accepts more holders, and more strangers too"
    return f"This list does not show whether {names[0]} or {names[1]} is better"


def margins(contest: Contest) -> list[str]:
    """The sentences behind the verdict."""
    figures, (baseline, other) = contest.overall.figures, contest.names
    changes = [
        f"{label} {points(name, figures[name])}"
        for name, label in _COMPARED.items()
        if not math.isnan(figures[name].value)
    ]
    lines = (
        [f"The change from {baseline} to {other}, in percentage points: {', '.join(changes)}."]
        if changes
        else []
    )
    better = {
        f"{column} = {group}": contest.better(difference)
        for column, groups in contest.conditions.items()
        for group, difference in groups.items()
    }
    for name in contest.names:
        if won := [group for group, winner in better.items() if winner == name]:
            named = f": {'; '.join(won)}" if len(won) <= MAX_GROUPS_NAMED else ""
            lines.append(f"{name} is better in {len(won)} of the {len(better)} groups{named}.")
    if better and not any(better.values()):
        lines.append(f"Neither is clearly better in any of the {len(better)} groups.")
    return lines
