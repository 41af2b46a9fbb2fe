"""What `verify` and `compare` share: the probe's options, and the evidence."""

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import biover
from biover.cli import options
from biover.cli.verdicts import announce
from biover.errors import InputError

if TYPE_CHECKING:
    from biover import Case

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


class Claim:
    """The probe and its options, checked before any work is done."""

    def __init__(
        self,
        probes: list[str],
        evidence: Path | None,
        *,
        fmr: str | None,
        claimant: str | None,
        eyes: str | None,
        region: str | None,
        **as_typed: str | float | None,
    ) -> None:
        options.spare(list(map(Path, probes)), evidence, "--evidence")
        if evidence and evidence.suffix.lower() not in _FORMATS:
            raise InputError(f"--evidence writes a .png or .jpg file, not {evidence.name}")
        self.evidence = evidence
        self.options: dict[str, Any] = {
            "fmr": options.rate(fmr),
            "claimant": claimant,
            "eyes": options.eye_points(eyes),
            "region": options.four_numbers(region, "--region"),
            **as_typed,
        }

    def announce(self, case: "Case", as_json: bool) -> NoReturn:
        """Draw the evidence if it was asked for, print the verdict, and exit."""
        if self.evidence:
            import PIL.Image

            image = biover.draw_evidence(case.system, case.portrait, case.capture, case.verdict)
            file = io.BytesIO()
            PIL.Image.fromarray(image).save(file, _FORMATS[self.evidence.suffix.lower()])
            biover.write_atomically(self.evidence, file.getvalue(), mode=0o600)
        announce(case.verdict, as_json, self.evidence)
