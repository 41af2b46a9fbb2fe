"""Giving a YAML config the trained state that is still true of it."""

from collections.abc import Sequence

from biover.pipeline import Pipeline
from biover.provenance import Provenance
from biover.saved import Saved

#: The stages whose output each stage learns from. Its state stays valid while those are unchanged.
_LEARNS_FROM = {
    "augment": ("align",),
    "extract": ("align",),
    "score": ("align", "extract"),
    "decide": ("detect", "align", "augment", "extract", "score"),
}


def inherit(pipeline: Pipeline, donors: Sequence[Saved]) -> Provenance:
    """Restore what one trained system, the closest, learnt under the same settings."""
    if not donors:
        return Provenance()
    donor = max(donors, key=lambda donor: _closeness(pipeline, donor))
    learnt = False
    for ours, theirs in _counterparts(pipeline, donor).items():
        part, state = pipeline.parts[ours], donor.state(theirs)
        part.adopt(donor.identities[theirs][1])
        # A calibration is of one fingerprint's scores, whatever else happens to agree.
        if state and (part.stage != "decide" or pipeline.fingerprint() == donor.header["fingerprint"]):
            part.call("restore", state)
            learnt = True
    return Provenance.from_arrays(donor.arrays) if learnt else Provenance()


def _closeness(pipeline: Pipeline, donor: Saved) -> tuple[int, int]:
    """How many parts would get state from the donor, and then how many it has in common."""
    theirs = _counterparts(pipeline, donor).values()
    return sum(bool(donor.state(index)) for index in theirs), len(theirs)


def _counterparts(pipeline: Pipeline, donor: Saved) -> dict[int, int]:
    """For each part's index, that of the donor's part that learnt as it would, from the same inputs."""
    counterparts: dict[int, int] = {}
    unchanged: dict[int, int] = {}  # those counterparts whose adjustable parameters agree too
    for ours, part in enumerate(pipeline.parts):
        sources = _LEARNS_FROM.get(part.stage, ())
        inputs = [unchanged.get(index) for index, one in enumerate(pipeline.parts) if one.stage in sources]
        if inputs != [index for index, (stage, _) in enumerate(donor.identities) if stage in sources]:
            continue
        for theirs, (_, identity) in enumerate(donor.identities):
            if theirs not in counterparts.values() and part.learns_as(identity):
                counterparts[ours] = theirs
                if part.matches(identity):
                    unchanged[ours] = theirs
                break
    return counterparts
