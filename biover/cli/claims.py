"""What `verify` and `compare` share: the probe's options, the evidence and the report."""

import functools
import io
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import biover
from biover.cli import options
from biover.cli.verdicts import announce
from biover.errors import InputError

if TYPE_CHECKING:
    from biover import Case, Template
    from biover.media import Source

_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}
# In each file's metadata, so that only such a file is ever replaced.
_MARK, _REPORT_MARK = "Evidence drawn by biover", "Case report by biover"


class Claim(ExitStack):
    """The probe and its options, checked before any work is done. Read its files inside a `with`."""

    def __init__(
        self,
        probes: list[str],
        evidence: Path | None,
        report: Path | None,
        *,
        fmr: str | None,
        claimant: str | None,
        eyes: str | None,
        region: str | None,
        **as_typed: str | float | None,
    ) -> None:
        super().__init__()
        options.spare(list(map(Path, probes)), evidence, "--evidence")
        options.spare(list(map(Path, probes)), report, "--report")
        if evidence and evidence.suffix.lower() not in _FORMATS:
            raise InputError(f"--evidence writes a .png or .jpg file, not {evidence.name}")
        if evidence and evidence.is_file() and _MARK.encode() not in _start_of(evidence):
            raise InputError(f"{evidence} exists and is not evidence that biover drew; choose another name")
        if report and report.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"--report writes an .html file, not {report.name}; a browser prints it to PDF")
        if report and report.is_file() and _REPORT_MARK.encode() not in _start_of(report):
            raise InputError(f"{report} exists and is not a case report by biover; choose another name")
        self._probes, self.evidence, self.report = probes, evidence, report
        self.options: dict[str, Any] = {
            "fmr": options.rate(fmr),
            "claimant": claimant,
            "eyes": options.eye_points(eyes),
            "region": options.four_numbers(region, "--region"),
            **as_typed,
        }

    @functools.cached_property
    def probes(self) -> "list[Source]":
        return [self.held(probe) for probe in self._probes]

    def held(self, source: str | Path) -> "Source":
        """For a report a file stays open, so that what is hashed is what was judged, even from a pipe."""
        from biover.media.addresses import is_live
        from biover.media.inputs import open_input

        return self.enter_context(open_input(source)) if self.report and not is_live(source) else source

    def write_report(self, case: "Case", reference: "Template | Source", **given: Any) -> None:
        if self.report:
            page = biover.case_report(case, reference, *self.probes, **given, **self.options)
            biover.write_atomically(self.report, page.encode(), mode=0o600)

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
        announce(case.verdict, as_json, [path for path in (self.evidence, self.report) if path])


def _start_of(path: Path) -> bytes:
    with suppress(OSError), path.open("rb") as file:
        return file.read(1024)
    return b""
