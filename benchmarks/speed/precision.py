"""Does a template made at one precision verify at the other?"""

import itertools
import os
from unittest import mock

import numpy as np

import biover
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.measuring import heading, row
from biover.inference import runtime


def available() -> list[str]:
    """Without the instructions for bf16, OpenVINO computes in f32 when it is asked for that."""
    return [precision for precision in runtime.PRECISIONS if precision != "bf16" or runtime.has_bf16()]


def cross(inputs: Inputs, people: int) -> None:
    """Every person's passport photo against every person's small crop."""
    templates, captures = {}, {}
    for precision in available():
        with mock.patch.dict(os.environ, BIOVER_PRECISION=precision):
            system = biover.load()
            templates[precision] = [system.enrol(inputs.passport(person)) for person in range(people)]
            captures[precision] = [system.observe(inputs.crop(person)) for person in range(people)]
    exact, mated = system.decide(templates["f32"], captures["f32"]).score, np.eye(people, dtype=bool)
    heading("Enrolled in", "Verified in", "Holders matched", "Strangers matched", "Most that a score moved")
    for made, checked in itertools.product(templates, repeat=2):
        decisions = system.decide(templates[made], captures[checked])
        counts = (f"{decisions.matches[side].sum()} of {side.sum()}" for side in (mated, ~mated))
        row(made, checked, *counts, f"{np.nanmax(abs(decisions.score - exact)):.4f}")
