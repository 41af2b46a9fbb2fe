"""A picture of what a verdict rests on, for the person who reviews it."""

import textwrap

import numpy as np

from biover.rendering.tiles import COLOURS, FAINT_INK, MARGIN, sheet, text, tile
from biover.types.capture import Capture, Track
from biover.types.faces import Condition, Face, Image
from biover.types.portrait import Portrait
from biover.types.verdict import Verdict
from biover.verification.system import System

COLUMNS = 5

_Tile = tuple[Image, str]


def draw_evidence(system: System, portrait: Portrait | None, capture: Capture, verdict: Verdict) -> Image:
    """The reference, the enrolled view nearest the probe's condition, and the frames that were fused."""
    pictures = _reference_tiles(system, portrait, verdict.condition) + _probe_tiles(capture, verdict)
    tiles = sheet([tile(image, caption) for image, caption in pictures], COLUMNS)
    page = np.vstack([*_heading(verdict, tiles.shape[1]), tiles])
    return np.pad(page, [(MARGIN, 0), (MARGIN, MARGIN), (0, 0)], constant_values=255)


def faces_behind(verdict: Verdict, capture: Capture) -> list[tuple[int, Face]]:
    """Each frame that the verdict rests on, with the face in it."""
    track = track_behind(verdict, capture)
    return list(zip(track.frames, track.faces, strict=True)) if track else []


def track_behind(verdict: Verdict, capture: Capture) -> Track | None:
    """The person whom the verdict is about."""
    tracks = (track for track in capture.tracks if (track.box, track.frames) == (verdict.box, verdict.frames))
    return next(tracks, None)


def _reference_tiles(system: System, portrait: Portrait | None, probe: Condition | None) -> list[_Tile]:
    if portrait is None:
        return [(np.full((1, 1, 3), 238, np.uint8), "Reference\nno portrait to show")]
    tiles = [(portrait.image, "Reference")]
    if probe:
        nearest = min(system.views(portrait), key=lambda view: _distance(view, probe))
        tiles.append((nearest.image, f"Nearest enrolled view\n{nearest.view or 'the photo, aligned'}"))
    return tiles


def _distance(view: Face, probe: Condition) -> float:
    """Half the size counts as much as a turn of 40 degrees. Past 112 px, size makes no difference."""
    sizes = min(view.condition.size, 112) / min(probe.size, 112)
    return abs(view.condition.yaw - probe.yaw) / 40 + abs(np.log2(sizes))


def _probe_tiles(capture: Capture, verdict: Verdict) -> list[_Tile]:
    return [
        (
            face.image,
            f"Probe, frame {frame}\n{face.condition.size:.0f} px, yaw {round(face.condition.yaw):+d}",
        )
        for frame, face in faces_behind(verdict, capture)
    ]


def _heading(verdict: Verdict, width: int) -> list[Image]:
    facts = [f"system {verdict.system} ({verdict.fingerprint})"]
    if verdict.score is not None:
        facts.append(f"score {verdict.score:.3f}")
    if verdict.span:
        facts.append(f"{verdict.span[0]:.2f} to {verdict.span[1]:.2f} s")
    if verdict.people > 1:
        facts.append(f"one of {verdict.people} people in view")
    reason = textwrap.wrap(verdict.reason, 125, max_lines=3, placeholder="...")
    return [
        text(verdict.outcome.replace("_", " ").capitalize(), width, 26, COLOURS[verdict.outcome]),
        text("\n".join(reason), width, 15, lines=len(reason)),
        text(", ".join(facts), width, colour=FAINT_INK),
    ]
