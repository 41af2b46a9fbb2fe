"""Opening a system that was saved before there were checks and cohorts. The file itself is never changed."""

from dataclasses import replace

import numpy as np

from biover.components.stages import PIPELINE
from biover.loading.system_file import SHIPPED, SystemFile
from biover.storage import archive
from biover.storage.archive import State
from biover.storage.files import read_bytes
from biover.toolkit.state import nest

#: By fingerprint: a shipped system's name, and the digest of the calibration that it had without a cohort.
#: Galleries hold these fingerprints for good, so each needs a shipped file with that fingerprint.
RELEASED = {
    "dbec3386efd053bf": ("default", "e6d40cb45848ebba"),
    "1c44a4193791637e": ("classical", "4ee0af39a7ffcf50"),
    "990b99306f6a1dee": ("wong2009", "92256032ea8fe749"),
    "2a8698f3cfa29f86": ("wong2009-frontal", "eae5ea509cd8273a"),
}


def upgraded(file: SystemFile) -> SystemFile:
    """The file with the usual check and normaliser. A shipped system also gets today's trained state."""
    if "normalise" in file.header["config"]:
        return file
    *scoring, decider = file.identities
    check, normaliser = ({"use": PIPELINE[stage].default} for stage in ("check", "normalise"))
    header = file.header | {
        "config": file.header["config"] | {"check": [check], "normalise": normaliser},
        "identities": [*scoring, ("check", check), ("normalise", normaliser), decider],
    }
    last = len(scoring)
    arrays = {name: array for name, array in file.arrays.items() if not name.startswith(f"{last}/")}
    cohort: State = {}
    calibration = file.state(last)
    if file.header["fingerprint"] in RELEASED and decider[1]["use"] == PIPELINE["decide"].default:
        name, old_digest = RELEASED[file.header["fingerprint"]]
        shipped = SystemFile.read(read_bytes(SHIPPED / f"{name}.biover", archive.MAX_ARCHIVE_BYTES))
        # The owner's own calibration stays, as a site's does: it can only raise the stated rate.
        own = {} if archive.digest(None, calibration).startswith(old_digest) else nest("site", calibration)
        # Its templates are still valid, so it gets today's networks, which that calibration is of.
        arrays = {"provenance": np.union1d(arrays["provenance"], shipped.arrays["provenance"])}
        for index in range(last):
            arrays |= nest(index, shipped.state(index))
        cohort, calibration = shipped.state_of("normalise"), {**shipped.state_of("decide"), **own}
    return replace(
        file, header=header, arrays={**arrays, **nest(last + 1, cohort), **nest(last + 2, calibration)}
    )
