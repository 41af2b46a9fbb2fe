"""A decision whose false match rate holds in each probe condition."""

import itertools
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from biover import Assessment, Condition, Floats, InputError, State, TrialScores
from biover.toolkit import nest, unnest
from biover_plugins.decision.calibration import Calibration
from biover_plugins.decision.conditions import as_points
from biover_plugins.decision.quality import qualities

TOO_FAR = 1.0  # in the units of `as_points`


class ByCondition:
    """States each score's false match rate and likelihood ratio for the probe's size, pose and sharpness."""

    adjustable = ("min_size", "min_sharpness", "max_yaw")

    def __init__(
        self,
        min_size: Annotated[float, Field(ge=0, description="The least face height, in pixels.")] = 14,
        min_sharpness: Annotated[float, Field(ge=0, le=1, description="The least sharpness.")] = 0.0,
        max_yaw: Annotated[float, Field(gt=0, description="The widest turn of the head, in degrees.")] = 180,
    ) -> None:
        self.min_size, self.min_sharpness, self.max_yaw = min_size, min_sharpness, max_yaw
        self._first: Calibration | None = None
        self._site: Calibration | None = None

    def calibrate(self, scores: Floats, mated: NDArray[np.bool_], conditions: Sequence[Condition]) -> None:
        self._first, self._site = self._fitted(TrialScores.of(scores, mated, conditions)), None

    def adapt(self, trials: TrialScores) -> None:
        if self._first:
            self._site = self._fitted(trials)
        else:
            self._first = self._fitted(trials)

    def assess(self, scores: Floats, conditions: Sequence[Condition]) -> Assessment:
        if not self._first:
            raise InputError("this system is not calibrated", code="uncalibrated")
        calibrations = [self._first, self._site] if self._site else [self._first]
        latest, points, quality = calibrations[-1], as_points(conditions), qualities(conditions)
        weighings = [known.weigh(scores, points, quality) for known in calibrations]
        shares, ratios, _ = zip(*weighings, strict=True)
        # A site's few people can't show how other groups score, so they never lower a rate.
        fmr = np.clip(np.maximum.reduce(shares), latest.support.lowest_fmr, 1)
        # No true ratio exceeds 1 / FMR.
        log10_lr = np.minimum(ratios[-1 if latest.ratio else 0], -np.log10(fmr))
        rates = [weighing.fnmr for weighing in weighings if weighing.fnmr is not None]
        # A ratio that only rises with the score is itself a bound on the share of holders below it.
        fnmr = np.maximum.reduce(rates) if rates else np.minimum(10**log10_lr, 1)
        beyond = latest.coverage.beyond(points)
        doubts = [
            self._fault(probe) or _unseen(probe, far) for probe, far in zip(conditions, beyond, strict=True)
        ]
        return Assessment(fmr, log10_lr, doubts, latest.support.lowest_fmr, fnmr)

    def _fitted(self, trials: TrialScores) -> Calibration:
        faults = list(map(self._fault, trials.conditions))
        usable = np.array([not fault for fault in faults]) & trials.non_mated.any(axis=0)
        if not usable.any() or (trials.mated.any() and not trials.mated[:, usable].any()):
            fault = next(filter(None, faults), "the list needs at least two people")
            raise InputError(f"no usable probe has both its own reference and a stranger's: {fault}")
        scores, mated, non_mated = (
            trials.scores[:, usable],
            trials.mated[:, usable],
            trials.non_mated[:, usable],
        )
        conditions = list(itertools.compress(trials.conditions, usable))
        comparisons, people = (
            min(trials.comparisons, int(non_mated.sum())),
            min(trials.people, int(mated.sum())),
        )
        return Calibration.fit(TrialScores(scores, mated, non_mated, conditions, comparisons, people))

    def _fault(self, probe: Condition) -> str:
        if probe.size < self.min_size:
            return f"face is {int(probe.size)} px high; needs {self.min_size:g}"
        if abs(probe.yaw) > self.max_yaw:
            return f"face is turned {np.ceil(abs(probe.yaw)):.0f} degrees; needs {self.max_yaw:g} or less"
        if probe.sharpness < self.min_sharpness:
            sharpness = np.floor(probe.sharpness * 100) / 100
            return f"face is blurred: its sharpness is {sharpness:.2f}; needs {self.min_sharpness:g}"
        return ""

    def state(self) -> State:
        first, site = (known.state() if known else {} for known in (self._first, self._site))
        return {**first, **nest("site", site)}

    def restore(self, state: State) -> None:
        site = unnest("site", state)
        self._first = Calibration.restored(state) if state else None
        self._site = Calibration.restored(site) if site else None


def _unseen(probe: Condition, beyond: Floats) -> str:
    """Why a probe is too much poorer than any in the calibration for a rate to be stated."""
    if beyond[:3].max() <= TOO_FAR:
        return ""
    faults = (
        f"is {probe.size:.0f} px high, far smaller",
        f"is turned {abs(probe.yaw):.0f} degrees, far more",
        f"has a sharpness of {probe.sharpness:.2f}, far more blurred",
    )
    fault = faults[beyond[:3].argmax()]
    return f"face {fault} than in the calibration; take it again, or calibrate on such probes"
