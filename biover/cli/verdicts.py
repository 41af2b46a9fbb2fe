"""A verdict as a command prints it, and as its exit status."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import typer

from biover.cli.advice import advised

if TYPE_CHECKING:
    from biover import Verdict

EXIT_STATUS = {"match": 0, "no_match": 1, "inconclusive": 3}


def announce(verdict: "Verdict", as_json: bool, written: Sequence[Path] = ()) -> NoReturn:
    verdict = replace(verdict, reason=advised(verdict.code, verdict.reason))
    print(json.dumps(verdict.as_dict()) if as_json else _describe(verdict, written))
    raise typer.Exit(EXIT_STATUS[verdict.outcome])


def _describe(verdict: "Verdict", written: Sequence[Path]) -> str:
    from biover.types.verdict import framing_steps

    rows = {
        "score": _figures(verdict),
        "probe": _probe(verdict),
        "clip": _clip(verdict),
        "seen": _seen(verdict),
        "fixed": ", ".join(framing_steps(verdict.framing)),
    }
    rows |= {"system": f"{verdict.system} ({verdict.fingerprint})", "wrote": ", ".join(map(str, written))}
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
    place = "first at" if len(verdict.frames) > 1 else "at"
    others = f", one of {verdict.people} people" if verdict.people > 1 else ""
    return (
        f"{face.size:.0f} px high, yaw {round(face.yaw):+d}, "
        f"sharpness {face.sharpness:.2f}, {place} ({verdict.box.x:.0f}, {verdict.box.y:.0f}){others}"
    )


def _seen(verdict: "Verdict") -> str:
    """Each box as --region takes it."""
    boxes = [",".join(f"{side:.0f}" for side in person.box) for person in verdict.seen]
    return "  ".join(boxes) if len(boxes) > 1 else ""


def _clip(verdict: "Verdict") -> str:
    facts = [f"{verdict.span[0]:.2f} to {verdict.span[1]:.2f} s"] if verdict.span else []
    if verdict.span or len(verdict.frames) > 1:
        facts.append(f"frames {' '.join(map(str, verdict.frames))}")
    if verdict.frames_lost:
        facts.append(f"{verdict.frames_lost} frames lost to damage")
    return ", ".join(facts)
