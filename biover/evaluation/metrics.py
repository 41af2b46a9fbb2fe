"""Error rates in the terms of ISO/IEC 19795-1, as pure functions of non-mated and mated scores.

Higher is more alike, and `score >= threshold` is a match. NaN is a failed comparison and ranks below every
score, so refusing hard probes gains nothing. A rate over no scores is NaN.
"""

import bisect
import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from biover.types.faces import Floats


def ranked(scores: ArrayLike) -> Floats:
    """The scores in rising order, with failures first as minus infinity. Ranking them again costs little."""
    values = np.asarray(scores, np.float64).ravel()
    if not np.isnan(values[:1]).any() and (values[:-1] <= values[1:]).all():
        return values
    values = np.fmax(values, -np.inf)
    values.sort()
    return values


def error_rates(non_mated: ArrayLike, mated: ArrayLike, thresholds: ArrayLike) -> tuple[Floats, Floats]:
    """FMR and FNMR at a threshold, or at each of several."""
    return _rates(ranked(non_mated), ranked(mated), thresholds)


def _rates(non_mated: Floats, mated: Floats, thresholds: ArrayLike) -> tuple[Floats, Floats]:
    at = np.asarray(thresholds, np.float64)
    accepted, rejected = len(non_mated) - non_mated.searchsorted(at), mated.searchsorted(at)
    return accepted / (len(non_mated) or math.nan), rejected / (len(mated) or math.nan)


def fmr_threshold(non_mated: ArrayLike, fmr: float) -> float:
    """The lowest non-mated score whose FMR meets the target, else the next float above the highest."""
    scores = ranked(non_mated)
    if not len(scores):
        return math.nan
    count = len(scores)
    first = bisect.bisect_left(scores, True, key=lambda at: (count - scores.searchsorted(at)) / count <= fmr)
    return float(scores[first] if first < count else np.nextafter(scores[-1], np.inf))


def fnmr_at_fmr(non_mated: ArrayLike, mated: ArrayLike, fmr: float) -> float:
    non_mated = ranked(non_mated)
    if not len(non_mated):
        return math.nan
    return float(error_rates(non_mated, mated, fmr_threshold(non_mated, fmr))[1])


def eer_threshold(non_mated: ArrayLike, mated: ArrayLike) -> float:
    """Where FMR and FNMR are closest, midway between two neighbouring scores."""
    both = ranked(non_mated), ranked(mated)
    if not all(map(len, both)):
        return math.nan

    def gap(threshold: float) -> float:
        fmr, fnmr = _rates(*both, threshold)
        return float(fmr - fnmr)

    # The gap only falls, so the answer is beside the score at which it changes sign.
    crossings = [bisect.bisect_left(side, True, key=lambda at: gap(at) <= 0) for side in both]
    near = np.unique(
        np.concatenate([side[max(at - 1, 0) : at + 1] for side, at in zip(both, crossings, strict=True)])
    )
    candidates = [*near, np.nextafter(near[-1], np.inf)]
    best = min(reversed(candidates), key=lambda at: round(abs(gap(at)), 12))
    below = max((side[at - 1] for side in both if (at := side.searchsorted(best))), default=-np.inf)
    midway = (best + below) / 2
    return float(midway if midway > below else best)


def eer(non_mated: ArrayLike, mated: ArrayLike) -> float:
    """The equal error rate: the mean of FMR and FNMR where they are closest."""
    both = ranked(non_mated), ranked(mated)
    return float(np.mean(_rates(*both, eer_threshold(*both))))


def cllr(non_mated: ArrayLike, mated: ArrayLike) -> float:
    """The cost in bits of log10 likelihood ratios: 0 is perfect, and 1 is as good as saying nothing."""
    costs = [lr_costs(non_mated, mated=False), lr_costs(mated, mated=True)]
    return float(sum(cost.sum() / (cost.size or math.nan) for cost in costs) / 2)


def lr_costs(log10_lr: ArrayLike, *, mated: bool) -> Floats:
    """Each comparison's part in Cllr. A failure gives no evidence, and costs one bit."""
    bits = np.nan_to_num(np.asarray(log10_lr, np.float64)) * (-math.log2(10) if mated else math.log2(10))
    return np.logaddexp2(0, bits)


def min_cllr(non_mated: ArrayLike, mated: ArrayLike) -> float:
    """The Cllr that the best order-keeping calibration of these scores would reach."""
    both = ranked(non_mated), ranked(mated)
    # A run of non-mated scores between two mated ones is pooled in any case.
    edges = np.unique(np.concatenate([[-np.inf], both[1], np.nextafter(both[1], np.inf)]))
    counts = (np.diff(side.searchsorted(edges), append=len(side)) for side in both)
    return float(binned_min_cllr(*np.atleast_2d(*counts))[0])


def binned_min_cllr(non_mated: NDArray[np.number], mated: NDArray[np.number]) -> Floats:
    """`min_cllr` for each row of two tables, whose rows are histograms over the same rising bins."""
    totals = non_mated.sum(axis=1), mated.sum(axis=1)
    measurable = (totals[0] > 0) & (totals[1] > 0)
    rows, bins = np.nonzero((non_mated + mated > 0) & measurable[:, None])
    rows, against, towards = _pool_adjacent_violators(
        rows, non_mated[rows, bins] / totals[0][rows], mated[rows, bins] / totals[1][rows]
    )
    bits = sum(
        share * np.log2((against + towards) / np.where(share > 0, share, 1)) for share in (against, towards)
    )
    return np.where(measurable, np.bincount(rows, bits, len(mated)) / 2, np.nan)


def _pool_adjacent_violators(
    rows: NDArray[np.intp], against: Floats, towards: Floats
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """Merge bins until `towards / against` rises along each row. SciPy's would take one row at a time."""
    while True:
        rising = towards[1:] * against[:-1] > towards[:-1] * against[1:]
        if (apart := rising | (rows[1:] != rows[:-1])).all():
            return rows, against, towards
        starts = np.flatnonzero(np.r_[True, apart])
        rows, against, towards = rows[starts], *(np.add.reduceat(side, starts) for side in (against, towards))
