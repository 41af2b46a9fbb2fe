"""The check: a reference must show a whole face, and given eyes must point at one."""

import functools
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from biover import ConfigError, FaceCrop, Presentation, Refusal, read_model
from biover.toolkit import Perceptron
from biover_plugins.suitability.descriptor import CLASSES, describe

SHIPPED = Path(__file__).with_name("fault_classifier.biover")
YAW_DOUBT = 0.88  # of `max_yaw`

_ADVICE = {
    "no_face": "shows no photographed face; use a photo of the holder, or correct the eyes' positions",
    "profile": "shows a face turned aside; use a photo that faces the camera",
    "eyes_hidden": "has the eyes hidden; use a photo without sunglasses or anything else over them",
    "mouth_hidden": "has the nose and mouth hidden; use a photo without a mask or scarf",
    "pixelated": "is heavily pixelated; use the original photo, or scan it at 300 dpi or more",
    "degraded": "is a harsh copy, a drawing or a negative; scan the photo itself, in colour or greyscale",
}
_NOBODY_AT_THE_EYES = Refusal("no_face", "there is no face at the given eye positions; correct them")


class Suitability:
    """Refuses a reference that is a profile, masked, without eyes, a mosaic, a harsh copy, or no face.

    Strangers who share any of those look alike to an extractor.
    """

    def __init__(
        self,
        threshold: Annotated[
            float, Field(gt=0, lt=1, description="How sure of a fault the classifier must be.")
        ] = 0.98,
        max_yaw: Annotated[float, Field(gt=0, description="The widest turn of the head, in degrees.")] = 40,
        model: Annotated[
            Path | None, Field(description="A trained `fault_classifier`, in place of the shipped one.")
        ] = None,
    ) -> None:
        self.threshold, self.max_yaw, self.model = threshold, max_yaw, model

    def check(self, presentation: Presentation) -> Refusal | None:
        crop = presentation.crops[0]
        if presentation.role == "probe":
            nobody = presentation.eyes_given and self._probabilities(crop)["no_face"] >= self.threshold
            return _NOBODY_AT_THE_EYES if nobody else None
        yaw = abs(presentation.faces[0].condition.yaw)
        if yaw > self.max_yaw:
            return _refusal("profile")
        faults = self._probabilities(crop)
        del faults["usable"]
        # The classifier calls a slight turn a profile too, so it is heard only where the yaw is in doubt.
        if yaw < YAW_DOUBT * self.max_yaw and not presentation.eyes_given:
            del faults["profile"]
        if sum(faults.values()) < self.threshold:
            return None
        return _refusal(max(faults, key=faults.__getitem__))

    @functools.cached_property
    def _classifier(self) -> Perceptron:
        path = self.model or SHIPPED
        state = read_model(path)
        if np.shape(state.get("second_bias", ())) != (len(CLASSES),):
            raise ConfigError(f"{path} is another kind of model; train one with `use: fault_classifier`")
        return Perceptron(state)

    def _probabilities(self, crop: FaceCrop) -> dict[str, float]:
        logits = self._classifier(describe(crop.image, crop.detection.landmarks[:2]))
        odds = np.exp(logits - logits.max())
        return dict(zip(CLASSES, (odds / odds.sum()).tolist(), strict=True))


def _refusal(fault: str) -> Refusal:
    code = "no_reference_face" if fault == "no_face" else f"reference_{fault}"
    return Refusal(code, f"the reference {_ADVICE[fault]}")
