"""A picture of what a verdict rests on, for the person who reviews it."""

import textwrap

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont
import PIL.ImageOps

from biover.capture import Capture
from biover.faces import Condition, Face, Image
from biover.portrait import Portrait
from biover.system import System
from biover.verdict import Outcome, Verdict

TILE, GAP, CAPTION, HEADING, COLUMNS = 168, 16, 42, 100, 5
INK, FAINT_INK = "#1c2330", "#5b6576"
COLOURS = {Outcome.MATCH: "#17753f", Outcome.NO_MATCH: "#b3261e", Outcome.INCONCLUSIVE: "#8a5a00"}

_Tile = tuple[Image, str]


def draw_evidence(system: System, portrait: Portrait | None, capture: Capture, verdict: Verdict) -> Image:
    """The reference, the enrolled view nearest the probe's condition, and the frames that were fused."""
    tiles = _reference_tiles(system, portrait, verdict.condition) + _probe_tiles(capture, verdict)
    rows = -(-len(tiles) // COLUMNS)
    size = GAP + COLUMNS * (TILE + GAP), HEADING + rows * (TILE + CAPTION + GAP)
    sheet = PIL.Image.new("RGB", size, "white")
    _write_heading(sheet, verdict)
    for place, (image, caption) in enumerate(tiles):
        row, column = divmod(place, COLUMNS)
        x, y = GAP + column * (TILE + GAP), HEADING + row * (TILE + CAPTION + GAP)
        sheet.paste(PIL.ImageOps.pad(PIL.Image.fromarray(image), (TILE, TILE), color="#eef0f4"), (x, y))
        _write(sheet, (x, y + TILE + 5), caption, 13, INK)
    return np.asarray(sheet)


def faces_behind(verdict: Verdict, capture: Capture) -> list[tuple[int, Face]]:
    """Each frame that the verdict rests on, with the face in it."""
    tracks = (track for track in capture.tracks if (track.box, track.frames) == (verdict.box, verdict.frames))
    return [pair for track in tracks for pair in zip(track.frames, track.faces, strict=True)]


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


def _write_heading(sheet: PIL.Image.Image, verdict: Verdict) -> None:
    facts = [f"system {verdict.system} ({verdict.fingerprint})"]
    if verdict.score is not None:
        facts.append(f"score {verdict.score:.3f}")
    if verdict.span:
        facts.append(f"{verdict.span[0]:.2f} to {verdict.span[1]:.2f} s")
    if verdict.people > 1:
        facts.append(f"one of {verdict.people} people in view")
    _write(sheet, (GAP, 12), verdict.outcome.replace("_", " ").capitalize(), 26, COLOURS[verdict.outcome])
    _write(sheet, (GAP, 47), textwrap.shorten(verdict.reason, 135, placeholder="..."), 15, INK)
    _write(sheet, (GAP, 69), ", ".join(facts), 13, FAINT_INK)


def _write(sheet: PIL.Image.Image, place: tuple[int, int], text: str, size: int, colour: str) -> None:
    PIL.ImageDraw.Draw(sheet).text(place, text, colour, PIL.ImageFont.load_default(size))
