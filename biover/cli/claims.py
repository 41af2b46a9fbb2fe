"""What `verify` and `compare` share: the probe's options, and the evidence."""

import io
from pathlib import Path
from typing import TYPE_CHECKING

import biover
from biover.cli import options
from biover.errors import InputError

if TYPE_CHECKING:
    from biover import Capture, Portrait, System, Verdict

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


class Claim:
    """The probe and its options, checked before any work is done."""

    def __init__(
        self,
        probes: list[Path],
        fmr: str | None,
        eyes: str | None,
        region: str | None,
        start: float | None,
        end: float | None,
        evidence: Path | None,
    ) -> None:
        options.spare(probes, evidence, "--evidence")
        if evidence and evidence.suffix.lower() not in _FORMATS:
            raise InputError(f"--evidence writes a .png or .jpg file, not {evidence.name}")
        self.probes, self.start, self.end, self.evidence = probes, start, end, evidence
        self.fmr, self.eyes = options.rate(fmr), options.eye_points(eyes)
        self.region = options.four_numbers(region, "--region")

    def observe(self, system: "System") -> "Capture":
        return system.observe(
            *self.probes, eyes=self.eyes, region=self.region, start=self.start, end=self.end
        )

    def save_evidence(
        self, system: "System", portrait: "Portrait | None", capture: "Capture", verdict: "Verdict"
    ) -> None:
        """Draw the evidence, if it was asked for."""
        if self.evidence:
            import PIL.Image

            picture = PIL.Image.fromarray(biover.draw_evidence(system, portrait, capture, verdict))
            picture.save(file := io.BytesIO(), _FORMATS[self.evidence.suffix.lower()])
            biover.write_atomically(self.evidence, file.getvalue(), mode=0o600)
