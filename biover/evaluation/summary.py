"""The figures of one table of comparisons, each with its 95% interval."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from biover.evaluation import metrics
from biover.evaluation.comparisons import Comparisons, Flags, Indices, Side, in_order
from biover.evaluation.resampling import Resampler, draw_people
from biover.types.faces import Floats

RATES = {f"fnmr_at_fmr_{fmr:g}": fmr for fmr in (0.01, 0.001, 0.0001)}
_MIN_PEOPLE = 5  # draws of fewer are too much alike to give Cllr an interval


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. What could not be measured is NaN."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, value: float, draws: Floats) -> "Estimate":
        if math.isnan(value) or not np.isfinite(draws).any():
            return cls(value)
        low, high = np.quantile(draws[np.isfinite(draws)], [0.025, 0.975]).tolist()
        return cls(value, min(low, value), max(high, value))

    def as_rate(self, trials: int) -> "Estimate":
        """Resampling can't show errors that were never seen, so leave room for 3 in these trials."""
        room = min(3 / max(trials, 1), 1)
        return Estimate(self.value, min(self.low, 1 - room), max(self.high, room))


@dataclass(frozen=True, eq=False)
class Summary:
    counts: dict[str, int]
    figures: dict[str, Estimate]
    det: tuple[Floats, Floats]  # FMR and FNMR at rising thresholds

    def supports(self, figure: str) -> bool:
        """False for an FNMR whose threshold would rest on fewer than three false matches."""
        return figure not in RATES or self.counts["non_mated"] * RATES[figure] >= 3

    def as_dict(self) -> dict[str, Any]:
        return {**self.counts, **{name: asdict(estimate) for name, estimate in self.figures.items()}}


def summarise(table: Comparisons) -> Summary:
    mated, resampler = table.mated, Resampler(table.references.people, table.probes.people)
    people = int(mated.any(axis=1).sum())
    pairs = len(table.references.people) * len(np.unique(table.probes.people)) - people
    with np.errstate(divide="ignore", invalid="ignore"):
        ranking, det = _ranking(table.score, mated, resampler)
        rejects, accepts = _decisions(table, mated, resampler)
        figures = {name: estimate.as_rate(people) for name, estimate in (ranking | rejects).items()}
        figures |= {name: estimate.as_rate(pairs) for name, estimate in accepts.items()}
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
    }
    return Summary(counts, figures, det)


def equal_error_rate(table: Comparisons) -> Estimate:
    """That one figure of `summarise`, at a fraction of the cost."""
    mated, resampler = table.mated, Resampler(table.references.people, table.probes.people)
    with np.errstate(divide="ignore", invalid="ignore"):
        return _ranking(table.score, mated, resampler)[0]["eer"].as_rate(int(mated.any(axis=1).sum()))


def _ranking(
    score: Floats, mated: Flags, resampler: Resampler
) -> tuple[dict[str, Estimate], tuple[Floats, Floats]]:
    """The figures that depend on the order of the scores alone."""
    sides = in_order(score, ~mated), in_order(score, mated)
    edges = _edges(*sides)
    rejected, fnmr = (_below(counts) for counts in resampler.histograms(score, mated, edges))
    fmr = 1 - rejected
    figures = {
        "eer": Estimate.of(metrics.eer(*sides), _at(np.abs(fmr - fnmr).argmin(axis=1), fmr + fnmr) / 2)
    }
    for name, target in RATES.items():
        draws = _at((fmr <= target).argmax(axis=1), fnmr)
        figures[name] = Estimate.of(metrics.fnmr_at_fmr(*sides, target), draws)
    return figures, metrics.error_rates(*sides, edges[1:])


def _decisions(table: Comparisons, mated: Flags, resampler: Resampler) -> tuple[dict[str, Estimate], ...]:
    """At the working threshold: FRR and FAR per attempt, and FNMR and FMR per decided attempt."""
    matches, decided = table.matches, table.decided

    def rejected(among: Flags) -> Estimate:
        return _ratio(resampler.mated_totals(among & ~matches[mated]), resampler.mated_totals(among))

    def strangers(among: Flags) -> Floats:
        return resampler.non_mated_totals(lambda columns: among[:, columns] & ~mated[:, columns])

    accepted = strangers(matches)
    return (
        {"frr": rejected(mated[mated]), "fnmr": rejected(decided[mated])},
        {"far": _ratio(accepted, strangers(~mated)), "fmr": _ratio(accepted, strangers(decided))},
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
