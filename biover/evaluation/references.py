"""Choosing which of a person's photos stands for their passport."""

import logging
from collections import defaultdict
from collections.abc import Sequence

from biover.errors import AcquisitionError, InputError
from biover.evaluation.trials import role_of
from biover.toolkit.progress_bars import progress
from biover.types.samples import Sample
from biover.verification.system import System
from biover.workers import map_items

MAX_YAW = 20  # degrees

log = logging.getLogger(__name__)


def references_and_probes(system: System, samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """By the `role` column or, without one, each person's first photo that is fit to be a passport's."""
    if "role" in samples[0].labels:
        choices = [[sample] for sample in samples if role_of(sample) == "reference"]
    else:
        photos = defaultdict(list)
        for sample in samples:
            photos[sample.subject].append(sample)
        choices = list(photos.values())
    results = progress(map_items(_first_fit, system, choices), "Checking references", len(choices))
    references, faults = [], []
    for candidates, (index, fault) in zip(choices, results, strict=True):
        references.append(candidates[index])
        faults += [f"{candidates[index].where}: {fault}"] if fault else []
    if faults:
        log.warning(
            "%d of %d references are unfit as passport photos, such as %s",
            len(faults),
            len(choices),
            faults[0],
        )
    chosen = set(references)
    return references, [sample for sample in samples if sample not in chosen]


def _first_fit(system: System, photos: Sequence[Sample]) -> tuple[int, str]:
    """Its index or, if none is fit, the first one's with its fault."""
    faults = []
    for index, photo in enumerate(photos):
        faults.append(_fault(system, photo))
        if not faults[-1]:
            return index, ""
    return 0, faults[0]


def _fault(system: System, photo: Sample) -> str:
    try:
        yaw = system.portrait(photo.path, eyes=photo.landmarks).face.condition.yaw
    except (AcquisitionError, InputError) as error:
        return str(error)
    return f"the face is turned {abs(yaw):.0f} degrees" if abs(yaw) > MAX_YAW else ""
