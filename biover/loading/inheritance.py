"""Giving a YAML config the trained state that is still true of it."""

from collections.abc import Sequence

from biover.components.stages import STAGES
from biover.loading.system_file import SystemFile
from biover.verification.pipeline import Pipeline
from biover.verification.provenance import Provenance


def inherit(pipeline: Pipeline, donors: Sequence[SystemFile]) -> Provenance:
    """Restore what one trained system, the closest, learnt under the same settings."""
    if not donors:
        return Provenance()
    donor = max(donors, key=lambda donor: _closeness(pipeline, donor))
    learnt = False
    for ours, theirs in _counterparts(pipeline, donor).items():
        component, state = pipeline.saved[ours], donor.state(theirs)
        component.adopt(donor.identities[theirs][1])
        # A calibration is of one fingerprint's scores, whatever else happens to agree.
        if not component.is_calibration or pipeline.fingerprint() == donor.header["fingerprint"]:
            component.reopen(state)
            learnt |= bool(state)
    return Provenance.from_arrays(donor.arrays) if learnt else Provenance()


def _closeness(pipeline: Pipeline, donor: SystemFile) -> tuple[int, int]:
    """How many components would get state from the donor, and then how many it has in common."""
    theirs = _counterparts(pipeline, donor).values()
    return sum(bool(donor.state(index)) for index in theirs), len(theirs)


def _counterparts(pipeline: Pipeline, donor: SystemFile) -> dict[int, int]:
    """For each component's index, that of the donor's one that learnt as it would, from the same inputs."""
    counterparts: dict[int, int] = {}
    unchanged: dict[int, int] = {}  # those counterparts whose adjustable parameters agree too
    for ours, component in enumerate(pipeline.saved):
        sources = STAGES[component.stage].learns_from
        inputs = [
            unchanged.get(index) for index, other in enumerate(pipeline.saved) if other.stage in sources
        ]
        if inputs != [index for index, (stage, _) in enumerate(donor.identities) if stage in sources]:
            continue
        for theirs, (_, identity) in enumerate(donor.identities):
            if theirs not in counterparts.values() and component.learns_as(identity):
                counterparts[ours] = theirs
                if component.matches(identity):
                    unchanged[ours] = theirs
                break
    return counterparts
