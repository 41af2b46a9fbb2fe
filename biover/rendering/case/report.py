"""Gathering a case's facts and pictures into its page."""

import hashlib
import io
from collections.abc import Sequence
from typing import Unpack, cast

import numpy as np
import PIL.Image
from numpy.typing import ArrayLike

from biover.media import Source
from biover.rendering.case import strength
from biover.rendering.case.corrections import corrections
from biover.rendering.case.exhibits import Exhibit, Picture, UsedFrame, frames_used, read_exhibits
from biover.rendering.case.limits import limits
from biover.rendering.case.population import SHIPPED_POPULATION, Population
from biover.rendering.evidence import track_behind
from biover.rendering.pages import data_uri, render_page
from biover.types.faces import Image
from biover.types.template import Template
from biover.verification.selection import ClaimOptions, ProbeOptions, Selection
from biover.verification.sources import Probe, camera_name, live_probe
from biover.verification.system import Case

_EXACT_PX = 320  # a picture up to this size keeps its very pixels; a larger one is compressed


def case_report(
    case: Case,
    reference: "Template | Source | list[Source]",
    *probes: Probe,
    id: str | None = None,
    photo_eyes: ArrayLike | None = None,
    face: int | None = None,
    **options: Unpack[ClaimOptions],
) -> str:
    """One self-contained page of HTML on a case. It holds faces.

    Give the template or photos, the probes and the options that made the case; the files are read again.
    `id` is whom the template is enrolled as.
    """
    track = track_behind(case.verdict, case.capture)
    probe_options = cast(ProbeOptions, {name: options.get(name) for name in ProbeOptions.__annotations__})
    selection = Selection.of(**probe_options)
    live = live_probe(probes) is not None
    sources = [] if live else cast(Sequence[Source], probes)
    files = read_exhibits(sources, selection, track.frames if track else ())
    used = frames_used(track, files) if track else []
    photos = _photos(reference)
    given = {**options, "photo_eyes": photo_eyes, "face": face}
    return render_page(
        "rendering/case/report.html",
        case=case,
        verdict=case.verdict,
        id=id,
        template_hash=_template_hash(reference),
        photos=photos,
        files=files,
        live=live and (camera_name(probes) or "a stream of frames"),
        track=track,
        used=used,
        scene=_scene(used, files),
        region=selection.region.box,
        strength=strength.Strength.of(case),
        scale=strength.SCALE,
        corrections=corrections(case, used, [*photos, *files], probe_options),
        limits=limits(case, track, selection, [*photos, *files]),
        population=Population.of(case.system),
        shipped_population=SHIPPED_POPULATION,
        options={name: np.array(value).tolist() for name, value in given.items() if value is not None},
        embed=_embed,
    )


def _photos(reference: "Template | Source | list[Source]") -> list[Exhibit]:
    if isinstance(reference, Template):
        return []
    photos = reference if isinstance(reference, list) else [reference]
    return [read_exhibits([photo], Selection.of(), ())[0] for photo in photos]


def _template_hash(reference: object) -> str | None:
    return hashlib.sha256(reference.to_bytes()).hexdigest() if isinstance(reference, Template) else None


def _scene(used: Sequence[UsedFrame], files: Sequence[Exhibit]) -> tuple[Exhibit, Picture] | None:
    """The frame that the verdict's box is in or, if nobody was compared, the first."""
    if not files:
        return None
    file = (used[0].file if used else None) or files[0]
    return file, next(iter(file.pictures.values()))


def _embed(image: Image, most: int = 640) -> str:
    picture, file = PIL.Image.fromarray(image), io.BytesIO()
    kind = "png" if max(picture.size) <= _EXACT_PX else "jpeg"
    picture.thumbnail((most, most))
    picture.save(file, kind, quality=92, subsampling=0)
    return data_uri(f"image/{kind}", file.getvalue())
