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
    for ours, theirs in _twins(pipeline, donor).items():
        part, state = pipeline.parts[ours], donor.state(theirs)
        part.adopt(donor.identities[theirs][1])
        # A calibration is of one fingerprint's scores, whatever else happens to agree.
        if state and (part.stage != "decide" or pipeline.fingerprint() == donor.header["fingerprint"]):
            part.call("restore", state)
            learnt = True
    return Provenance.from_arrays(donor.arrays) if learnt else Provenance()


def _closeness(pipeline: Pipeline, donor: Saved) -> tuple[int, int]:
    twins = _twins(pipeline, donor).values()
    return sum(bool(donor.state(index)) for index in twins), len(twins)


def _twins(pipeline: Pipeline, donor: Saved) -> dict[int, int]:
    """The donor's place of each part that would learn the same, from unchanged parts."""
    twins: dict[int, int] = {}
    unchanged: dict[int, int] = {}
    for place, part in enumerate(pipeline.parts):
        sources = _LEARNS_FROM.get(part.stage, ())
        ours = [unchanged.get(index) for index, other in enumerate(pipeline.parts) if other.stage in sources]
        if ours != [index for index, (stage, _) in enumerate(donor.identities) if stage in sources]:
            continue
        for index, (_, identity) in enumerate(donor.identities):
            if index not in twins.values() and part.learns_as(identity):
                twins[place] = index
                if part.matches(identity):
                    unchanged[place] = index
                break
    return twins
