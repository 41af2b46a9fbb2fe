"""The limits that bear on one case."""

from collections.abc import Iterator, Sequence

import numpy as np

from biover.rendering.case.exhibits import Exhibit
from biover.types.capture import Track
from biover.types.faces import Condition
from biover.verification.selection import Selection
from biover.verification.system import Case

SMALL_PX, TURNED_DEGREES, BLURRED = 56, 35, 0.4
_GREY = 3  # levels between a pixel's channels, on average


def limits(case: Case, track: Track | None, selection: Selection, files: Sequence[Exhibit]) -> list[str]:
    """`track` is the person whom the verdict is about."""
    found = [*_of_face(track.features.condition), *_of_track(track)] if track else []
    return [*found, *_of_capture(case, selection), *_of_reference(case), *_of_files(case, files)]


def _of_face(face: Condition) -> Iterator[str]:
    if face.size < SMALL_PX:
        yield (
            f"The face is only {face.size:.0f} px high. Holders often fail to match at that size, and the "
            "enlarged pictures here show no more than the original pixels do."
        )
    if abs(face.yaw) > TURNED_DEGREES:
        yield f"The face is turned {abs(face.yaw):.0f} degrees, so it shares less with a frontal reference."
    if face.sharpness < BLURRED and face.size >= SMALL_PX:
        yield f"The face is blurred for its size: its sharpness is {face.sharpness:.2f}, where 1 is crisp."


def _of_track(track: Track) -> Iterator[str]:
    if all(np.ptp(face.image, axis=2).mean() < _GREY for face in track.faces):
        yield "The probe has no colour. Grey and infrared cameras can make strangers look more alike."
    if len(track.frames) > 1:
        yield (
            f"The {len(track.frames)} frames were linked to one person automatically, and fused into one "
            "score. Check that they all show the same person."
        )


def _of_capture(case: Case, selection: Selection) -> Iterator[str]:
    verdict = case.verdict
    if verdict.people > 1:
        yield (
            f"{verdict.people} people were in view. The result is for the marked person, who was the most "
            "like the reference of those who could be the claimant."
        )
    if len(case.capture.tracks) > verdict.people > 0:
        yield (
            f"The operator chose the marked person from {len(case.capture.tracks)} in view. The figures hold "
            "for one try: if others were tried too, a false match is likelier than stated."
        )
    if verdict.frames_lost:
        yield f"The recording is damaged: {verdict.frames_lost} of its frames could not be read."
    if selection.face:
        yield "The eyes were placed by hand, which affects the score. No detector confirmed the face."
    if selection.region.box or selection.start or selection.end is not None:
        yield (
            "Only part of the probe was searched. The figures hold for one try: if other parts or settings "
            "were tried too, a false match is likelier than stated."
        )
    if verdict.target_fmr > case.system.target_fmr:
        yield f"The target false match rate was loosened from the system's {100 * case.system.target_fmr:g}%."


def _of_reference(case: Case) -> Iterator[str]:
    checks = case.portrait.checks if case.portrait else ()
    if failed := [
        f"{check.name} {check.value:g} {check.unit}".strip().replace(" %", "%")
        + f" (should be {check.limit})"
        for check in checks
        if not check.passed
    ]:
        yield f"The portrait misses the limits for a passport photo: {'; '.join(failed)}."


def _of_files(case: Case, files: Sequence[Exhibit]) -> Iterator[str]:
    hashes = [file.sha256 for file in files]
    if len(set(hashes)) < len(hashes):
        yield "Two of the inputs are the same file, so they are not independent evidence."
    for file in files:
        if case.system.provenance.has_file(file.sha256):
            yield f"The system was trained or calibrated on {file.name}, which flatters the result."
