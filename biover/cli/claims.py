"""What `verify` and `compare` share: reading the probe's options, and printing the verdict."""

import io
import json
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

import biover
from biover.cli import options

if TYPE_CHECKING:
    from biover import Portrait, System, Template, Verdict

EXIT_STATUS = {"match": 0, "no_match": 1, "inconclusive": 3}


@dataclass(frozen=True)
class Claim:
    """The probe and its options, as typed."""

    probes: list[Path]
    fmr: str | None
    eyes: str | None
    region: str | None
    start: float | None
    end: float | None
    evidence: Path | None

    def check(self, system: "System", template: "Template", portrait: "Portrait | None") -> "Verdict":
        """Verify, and draw the evidence if it was asked for. `portrait` is needed only for that."""
        options.spare(self.probes, self.evidence, "--evidence")
        fmr, eyes = options.rate(self.fmr), options.eye_points(self.eyes)
        region = options.four_numbers(self.region, "--region")
        capture = system.observe(*self.probes, eyes=eyes, region=region, start=self.start, end=self.end)
        verdict = system.judge(template, capture, fmr=fmr)
        if self.evidence:
            _save(self.evidence, biover.draw_evidence(system, portrait, capture, verdict))
        return verdict


def _save(path: Path, picture: "biover.Image") -> None:
    import PIL.Image

    kind = PIL.Image.registered_extensions().get(path.suffix.lower())
    if kind not in ("PNG", "JPEG"):
        raise biover.InputError(f"--evidence writes a .png or .jpg file, not {path.name}")
    PIL.Image.fromarray(picture).save(file := io.BytesIO(), kind)
    biover.write_atomically(path, file.getvalue(), mode=0o600)


def announce(verdict: "Verdict", as_json: bool) -> NoReturn:
    print(json.dumps(verdict.as_dict()) if as_json else describe(verdict))
    raise typer.Exit(EXIT_STATUS[verdict.outcome])


def describe(verdict: "Verdict") -> str:
    rows = {"score": _figures(verdict), "probe": _probe(verdict), "clip": _clip(verdict)}
    rows["system"] = f"{verdict.system} ({verdict.fingerprint})"
    lines = [f"  {name:7}{text}" for name, text in rows.items() if text]
    return "\n".join([f"{verdict.outcome.replace('_', ' ')}: {verdict.reason}", *lines])


def _figures(verdict: "Verdict") -> str:
    if verdict.score is None:
        return ""
    calibrated = "" if verdict.fmr is None else f", FMR {verdict.fmr:.2g}, log10 LR {verdict.log10_lr:+.1f}"
    return f"{verdict.score:.3f}{calibrated}"


def _probe(verdict: "Verdict") -> str:
    if not (face := verdict.condition) or not verdict.box:
        return ""
    others = f", one of {verdict.people} people" if verdict.people > 1 else ""
    return (
        f"{face.size:.0f} px high at ({verdict.box.x:.0f}, {verdict.box.y:.0f}), yaw {round(face.yaw):+d}, "
        f"pitch {round(face.pitch):+d}, sharpness {face.sharpness:.2f}{others}"
    )


def _clip(verdict: "Verdict") -> str:
    facts = [f"{verdict.span[0]:.2f} to {verdict.span[1]:.2f} s"] if verdict.span else []
    if verdict.span or len(verdict.frames) > 1:
        facts.append(f"frames {' '.join(map(str, verdict.frames))}")
    if verdict.frames_lost:
        facts.append(f"{verdict.frames_lost} frames lost to damage")
    return ", ".join(facts)
