"""Every correction that was made to a case's pictures, and on whose word."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from biover.rendering.case.exhibits import Exhibit, Picture, UsedFrame
from biover.toolkit.interlacing import blend_fields
from biover.toolkit.orientation import BY_DEGREES
from biover.toolkit.reframing import stretched
from biover.types.faces import FaceCrop, Image
from biover.types.framing import Framing
from biover.types.verdict import framing_steps
from biover.verification.selection import ProbeOptions
from biover.verification.system import Case


class Correction(NamedTuple):
    name: str  # of the input
    steps: Sequence[str]
    cause: str  # to follow the steps in a sentence


def corrections(
    case: Case, used: Sequence[UsedFrame], files: Sequence[Exhibit], options: ProbeOptions
) -> list[Correction]:
    found = []
    for file in files:
        found.append(Correction(file.name, file.declared, "as the file itself calls for"))
        found.append(Correction(file.name, framing_steps(file.asked or Framing()), "as the operator asked"))
        if own := [frame for frame in used if frame.file is file]:
            framing = case.verdict.framing if own[0] is used[0] else _observed_again(case, file, options)
            found += _inferred(file, own, framing)
    if used and not used[0].file:
        asked = options.get("aspect") or options.get("rotate")
        cause = "as the operator asked" if asked else "as was inferred from the face's shape"
        found.append(Correction("The live source", framing_steps(case.verdict.framing), cause))
    return [correction for correction in found if correction.steps]


def _observed_again(case: Case, file: Exhibit, options: ProbeOptions) -> Framing:
    """A track states the framing of its first file alone."""
    tracks = case.system.observe(file.source, **options).tracks
    return tracks[0].framing if tracks else file.asked or Framing()


def _inferred(file: Exhibit, used: Sequence[UsedFrame], framing: Framing) -> Iterator[Correction]:
    """`framing` includes what the operator asked for."""
    if file.asked:
        framing = Framing(rotate=(framing.rotate - file.asked.rotate) % 360)
    yield Correction(file.name, framing_steps(framing), "as was inferred from the face's shape")
    pictures = [(frame.crop, file.pictures[frame.number]) for frame in used]
    if blended := [
        picture.index for crop, picture in pictures if _fields_were_blended(crop, picture, framing)
    ]:
        step = f"its two fields blended in frame {', '.join(map(str, blended))}"
        yield Correction(file.name, [step], "since it shows the comb of interlacing")


def _fields_were_blended(crop: FaceCrop, picture: Picture, framing: Framing) -> bool:
    """Whether the face that was used is more like the frame with its two fields blended than as it is."""
    image = stretched(picture.image, framing.stretch)
    turn = BY_DEGREES[framing.rotate]
    plain, blended = (_mismatch(crop, turn.apply(version)) for version in (image, blend_fields(image)))
    return blended < plain


def _mismatch(crop: FaceCrop, image: Image) -> float:
    """At the place where the face fits the picture best."""
    face = crop.image[crop.detection.box.window(*crop.image.shape[1::-1])]
    if face.shape[0] > image.shape[0] or face.shape[1] > image.shape[1]:
        return np.inf
    return float(cv2.matchTemplate(image[..., 1], face[..., 1], cv2.TM_SQDIFF).min())
