"""The figures of one table of comparisons, each with its 95% interval."""

import math
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from biover.evaluation import metrics
from biover.evaluation.comparisons import Comparisons, Flags, Indices, Side, in_order
from biover.evaluation.resampling import Resampler, draw_people
from biover.types.faces import Floats

RATES = (0.01, 0.001, 0.0001)
_MIN_PEOPLE = 5  # draws of fewer are too much alike to give Cllr an interval


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. What could not be measured is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    draws: Floats = field(default_factory=lambda: np.empty(0), compare=False, repr=False)
    room: float = field(default=0.0, compare=False, repr=False)  # for errors that were never seen

    @classmethod
    def of(cls, value: float, draws: Floats) -> "Estimate":
        if math.isnan(value) or not np.isfinite(draws).any():
            return cls(value)
        low, high = np.quantile(draws[np.isfinite(draws)], [0.025, 0.975]).tolist()
        return cls(value, min(low, value), max(high, value), draws)

    def as_rate(self, trials: int) -> "Estimate":
        """Resampling can't show errors that were never seen, so leave room for 3 in these trials."""
        room = min(3 / max(trials, 1), 1)
        return replace(self, low=min(self.low, 1 - room), high=max(self.high, room), room=room)

    def as_dict(self) -> dict[str, float | None]:
        figures = {"value": self.value, "low": self.low, "high": self.high}
        return {name: None if math.isnan(figure) else figure for name, figure in figures.items()}


@dataclass(frozen=True, eq=False)
class Summary:
    counts: dict[str, int]
    figures: dict[str, Estimate]
    det: tuple[Floats, Floats]  # FAR and FRR at rising thresholds

    def supports(self, figure: str) -> bool:
        """False for a figure at a threshold that would rest on fewer than three false matches."""
        return "_at_" not in figure or self.counts["non_mated"] * float(figure.rpartition("_")[2]) >= 3

    def as_dict(self) -> dict[str, Any]:
        return {**self.counts, **{name: estimate.as_dict() for name, estimate in self.figures.items()}}


def summarise(table: Comparisons) -> Summary:
    """Of the references and probes that were read. There must be one of each."""
    table = table.without_unread()
    mated, resampler = table.mated, Resampler(table.references.people, table.probes.people)
    people = int(mated.any(axis=1).sum())
    pairs = _pairs(table.references.people, table.probes.people)
    decided_pairs = _pairs(*(side.people[side.usable] for side in (table.references, table.probes)))
    with np.errstate(divide="ignore", invalid="ignore"):
        ranking, det = _ranking(table.score, mated, resampler)
        rejects, far, fmr = _decisions(table, mated, resampler)
        figures = {name: estimate.as_rate(people) for name, estimate in (ranking | rejects).items()}
        figures |= _without_failures(table, ranking)
        figures |= {"far": far.as_rate(pairs), "fmr": fmr.as_rate(decided_pairs)}
        figures |= {"fte": _failures(table.references), "fta": _failures(table.probes)}
        for name, cost in _costs(table, mated, resampler).items():
            varied = people >= _MIN_PEOPLE and cost.low < cost.high
            figures[name] = cost if varied else Estimate(cost.value)
    counts = {
        "people": len(np.union1d(table.references.people, table.probes.people)),
        "references": mated.shape[0],
        "probes": mated.shape[1],
        "inconclusive_probes": int((~table.probes.usable).sum()),
        "mated": int(mated.sum()),
        "non_mated": int(mated.size - mated.sum()),
        "decided_pairs": decided_pairs,
    }
    return Summary(counts, figures, det)


def equal_error_rate(table: Comparisons) -> Estimate:
    """That one figure of `summarise`, at a fraction of the cost."""
    table = table.without_unread()
    mated, resampler = table.mated, Resampler(table.references.people, table.probes.people)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _ranking(table.score, mated, resampler)[0]["eer"].as_rate(int(mated.any(axis=1).sum()))


def _pairs(references: Indices, probes: Indices) -> int:
    """The ordered pairs of different people."""
    return len(references) * len(np.unique(probes)) - len(np.intersect1d(references, probes))


def _without_failures(table: Comparisons, ranking: dict[str, Estimate]) -> dict[str, Estimate]:
    """The figures of `ranking` over the comparisons that gave a score, under the names that say so."""
    names = {"eer": "eer_scored", **{f"frr_at_far_{rate:g}": f"fnmr_at_fmr_{rate:g}" for rate in RATES}}
    rows, columns = table.references.acquired, table.probes.acquired
    if not (rows.any() and columns.any()):
        return dict.fromkeys(names.values(), Estimate())
    references, probes = table.references.people[rows], table.probes.people[columns]
    mated = references[:, None] == probes
    if mated.shape != table.score.shape:
        ranking = _ranking(table.score[np.ix_(rows, columns)], mated, Resampler(references, probes))[0]
    return {names[name]: estimate.as_rate(int(mated.any(axis=1).sum())) for name, estimate in ranking.items()}


def _ranking(
    score: Floats, mated: Flags, resampler: Resampler
) -> tuple[dict[str, Estimate], tuple[Floats, Floats]]:
    """The figures that depend on the order of the scores alone, with a failure as the lowest."""
    sides = in_order(score, ~mated), in_order(score, mated)
    edges = _edges(*sides)
    rejected, fnmr = (_below(counts) for counts in resampler.histograms(score, mated, edges))
    fmr = 1 - rejected
    figures = {
        "eer": Estimate.of(metrics.eer(*sides), _at(np.abs(fmr - fnmr).argmin(axis=1), fmr + fnmr) / 2)
    }
    for target in RATES:
        draws = _at((fmr <= target).argmax(axis=1), fnmr)
        figures[f"frr_at_far_{target:g}"] = Estimate.of(metrics.fnmr_at_fmr(*sides, target), draws)
    return figures, metrics.error_rates(*sides, edges[1:])


def _decisions(
    table: Comparisons, mated: Flags, resampler: Resampler
) -> tuple[dict[str, Estimate], Estimate, Estimate]:
    """At the working threshold: FRR and FNMR, then FAR and FMR. Each second is over decided attempts."""
    matches, decided = table.matches, table.decided

    def rejected(among: Flags) -> Estimate:
        return _ratio(resampler.mated_totals(among & ~matches[mated]), resampler.mated_totals(among))

    def strangers(among: Flags) -> Floats:
        return resampler.non_mated_totals(lambda columns: among[:, columns] & ~mated[:, columns])

    accepted = strangers(matches)
    return (
        {"frr": rejected(mated[mated]), "fnmr": rejected(decided[mated])},
        _ratio(accepted, strangers(~mated)),
        _ratio(accepted, strangers(decided)),
    )


def _failures(side: Side) -> Estimate:
    people, index = np.unique(side.people, return_inverse=True)
    weights, units = draw_people(len(people))
    totals = (weights @ np.bincount(units[index], flags) for flags in (~side.acquired, None))
    return _ratio(*totals).as_rate(len(people))


def _costs(table: Comparisons, mated: Flags, resampler: Resampler) -> dict[str, Estimate]:
    """Cllr, and its minimum. An uncalibrated system has only the minimum, taken over its scores."""
    calibrated = not np.isnan(table.log10_lr).all()
    evidence, failure = (table.log10_lr, 0.0) if calibrated else (table.score, -np.inf)
    sides = in_order(evidence, ~mated, failure), in_order(evidence, mated, failure)
    histograms = resampler.histograms(evidence, mated, _edges(*sides), failure)
    least = Estimate.of(metrics.min_cllr(*sides), metrics.binned_min_cllr(*histograms)[1:])
    if not calibrated:
        return {"cllr": Estimate(), "min_cllr": least}
    against = resampler.non_mated_totals(
        lambda columns: metrics.lr_costs(evidence[:, columns], mated=False) * ~mated[:, columns]
    )
    towards = resampler.mated_totals(metrics.lr_costs(evidence[mated], mated=True))
    cost = (against / histograms[0].sum(axis=1) + towards / histograms[1].sum(axis=1)) / 2
    return {"cllr": Estimate.of(float(cost[0]), cost[1:]), "min_cllr": least}


def _edges(non_mated: Floats, mated: Floats) -> Floats:
    """Thresholds that are dense where either kind of error is rare."""
    rare = np.geomspace(1e-6, 1, 100)
    tops, bottoms = non_mated[::-1], mated
    chosen = [
        side[(len(side) * shares).astype(int).clip(max=len(side) - 1)]
        for side in (tops, bottoms)
        if len(side)
        for shares in (rare, np.linspace(0, 1, 50))
    ]
    return np.unique(np.concatenate([[-np.inf], *chosen, np.nextafter(tops[:1], np.inf)]))


def _below(counts: Floats) -> Floats:
    """The share under each edge, and under infinity."""
    totals = np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0)))
    return totals / totals[:, -1:]


def _at(columns: Indices, rates: Floats) -> Floats:
    return rates[np.arange(len(rates)), columns][1:]


def _ratio(part: Floats, whole: Floats) -> Estimate:
    shares = np.minimum(part / whole, 1)
    return Estimate.of(float(shares[0]), shares[1:])
