"""From a photo, scan or chip file to the holder's portrait."""

from contextlib import closing
from dataclasses import replace

from numpy.typing import ArrayLike

from biover.errors import AcquisitionError, InputError
from biover.media import Source, read_image, read_pages
from biover.types.capture import Presentation
from biover.types.faces import Detection, FaceCrop
from biover.types.portrait import Portrait
from biover.verification.pipeline import Pipeline
from biover.verification.results import is_portrait


def find_portrait(
    pipeline: Pipeline, source: Source, *, eyes: ArrayLike | None = None, face: int | None = None
) -> Portrait:
    """Raises `AcquisitionError` if there is no face, no one face, or only a very poor one."""
    if face is not None and (face < 1 or eyes is not None):
        raise InputError("choose a face either by its number, counted from 1, or by its eyes' positions")
    finder = pipeline.portrait_finder
    if eyes is None:
        with closing(read_pages(source)) as pages:
            portrait = finder.call("find", pipeline, pages, face)
    else:
        image, detection = read_image(source), Detection.at(eyes)
        detection.require_eyes_in("reference", *image.shape[1::-1])
        portrait = finder.call("cut", pipeline, image, detection)
    finder.require(is_portrait(portrait), "a Portrait with a sound face and detection")
    return portrait


def check_portrait(pipeline: Pipeline, portrait: Portrait, eyes_given: bool) -> Portrait:
    """The portrait with the checks' measures. Raises `AcquisitionError` if one of them refuses it."""
    crop = FaceCrop(portrait.image, portrait.detection)
    refusal, measures = pipeline.check(Presentation("reference", (crop,), (portrait.face,), eyes_given))
    if refusal:
        raise AcquisitionError(refusal.reason, code=refusal.code)
    return replace(portrait, face=portrait.face.measured(measures))
