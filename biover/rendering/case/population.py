"""Whom a system was calibrated on."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from biover.loading.system_file import SHIPPED, SystemFile
from biover.verification.provenance import Provenance
from biover.verification.system import System

SHIPPED_POPULATION = (
    "Holders are 125 public figures of CFP (Sengupta et al., 2016), in frontal and profile photos. Strangers "
    "are those people, the London Set's adults, and thousands of people of all ages from FairFace, who were "
    "compared within groups of one sex, ethnic group and age band. The probes were photos, clean and made to "
    "look like CCTV."
)


@dataclass(frozen=True)
class Population:
    shipped: bool  # the decider holds one of biover's own calibrations
    added: tuple[str, ...]  # the lists that whoever made the system trained or calibrated it on

    @classmethod
    def of(cls, system: System) -> Self:
        state, sources = system.pipeline.decider.state(), system.provenance.sources
        for path in sorted(SHIPPED.glob("*.biover")):
            saved = SystemFile.read(path.read_bytes())
            theirs = saved.state_of("decide")
            if theirs and all(key in state and np.array_equal(state[key], theirs[key]) for key in theirs):
                known = Provenance.from_arrays(saved.arrays).sources
                return cls(True, tuple(source for source in sources if source not in known))
        return cls(False, sources)
