"""What `verify` and `compare` share: the probe's options, and the evidence."""

import io
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import biover
from biover.cli import options
from biover.cli.verdicts import announce
from biover.errors import InputError

if TYPE_CHECKING:
    from biover import Case

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
_MARK = "Evidence drawn by biover"  # in the file's metadata, so that only such a file is ever replaced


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
        if evidence and evidence.is_file() and _MARK.encode() not in _start_of(evidence):
            raise InputError(f"{evidence} exists and is not evidence that biover drew; choose another name")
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
            import PIL.PngImagePlugin

            image = biover.draw_evidence(case.system, case.portrait, case.capture, case.verdict)
            file, text = io.BytesIO(), PIL.PngImagePlugin.PngInfo()
            text.add_text("Comment", _MARK)
            PIL.Image.fromarray(image).save(
                file, _FORMATS[self.evidence.suffix.lower()], comment=_MARK, pnginfo=text
            )
            biover.write_atomically(self.evidence, file.getvalue(), mode=0o600)
        announce(case.verdict, as_json, self.evidence)


def _start_of(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(1024)
    return b""
