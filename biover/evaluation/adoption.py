"""From a user's ONNX embedder and unlabelled faces to a calibrated system like `default`."""

import itertools
import json
import logging
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

import cv2
import numpy as np

from biover.errors import InputError
from biover.evaluation.calibration import Location, calibrate_on
from biover.evaluation.strangers import SIZE_BANDS, read_face, read_strangers, small_copy
from biover.extras import require_extra
from biover.inference.embedder import Embedder
from biover.inference.inspection import Shape, inspect_embedder
from biover.loading.systems import load
from biover.rendering.encoding import encode
from biover.toolkit.geometry import unit
from biover.toolkit.progress_bars import progress
from biover.training import train
from biover.types.faces import Face, FaceCrop, Floats
from biover.verification.provenance import Provenance
from biover.verification.system import System

MIN_PHOTOS = 200
TRAINING_SHARE, MAX_TRAINING = 0.2, 400  # of the photos; the rest make the cohort and the calibration
#: The usual ways in which a network takes its pixels, as the `mean` and `scale` of `(pixel - mean) * scale`.
SCALINGS = (0.0, 1.0), (127.5, 1 / 127.5), (0.0, 1 / 255)
TRIED_FACES = 48
MIN_AGREEMENT = 0.15  # with `default` on which faces are alike; any real face embedder is far above it

log = logging.getLogger(__name__)


def adopt(
    model: Location,
    faces: Location,
    *,
    trials: Location | None = None,
    mean: float | None = None,
    scale: float | None = None,
    channels: Literal["rgb", "bgr"] | None = None,
    fmr: float | None = None,
) -> System:
    """A calibrated system about an ONNX embedder. `faces` is a folder or list, with one photo of each person.

    Whichever of `mean`, `scale` and `channels` are left out are found by trial. Without a trial list of
    holders, the system can say `match` and `inconclusive`, but never `no_match`.
    """
    require_extra("train")
    path, samples, default = Path(model).absolute(), read_strangers(faces), load()
    shape = inspect_embedder(path)
    if len(samples) < MIN_PHOTOS:
        raise InputError(
            f"{faces} holds {len(samples)} pictures; give {MIN_PHOTOS} or more, and thousands are better"
        )
    samples = [samples[index] for index in np.random.default_rng(0).permutation(len(samples))]
    count = min(int(TRAINING_SHARE * len(samples)), MAX_TRAINING)
    crops = [
        found[0]
        for sample in progress(samples[:count], "Finding faces")
        if (found := read_face(default, sample))
    ]
    if len(crops) < count / 2:
        raise InputError(f"most pictures in {faces} show no face")
    given = {"mean": mean, "scale": scale, "channels": channels}
    settings = _best_settings(path, shape, default, crops[:TRIED_FACES], given)
    log.info("%s: %s, with %s", path.name, shape, settings)
    trained = _trained(_config(path, shape, settings), crops)
    system = replace(
        trained, name=path.stem, provenance=trained.provenance | Provenance.of_files(samples[:count])
    )
    return calibrate_on(system, trials, samples[count:], str(faces), fmr)


def _best_settings(
    path: Path, shape: Shape, default: System, crops: Sequence[FaceCrop], given: dict[str, Any]
) -> dict[str, Any]:
    """Those under which the network best agrees with `default` on which faces are alike."""
    faces = [default.pipeline.align(crop.image, [crop.detection])[0] for crop in crops]
    vectors = default.pipeline.extract(faces).vectors
    wanted = _likenesses(vectors[:, default.pipeline.layout(vectors.shape[1])["embedding"]])
    candidates = list(_candidates(given))
    agreements = [
        np.corrcoef(wanted, _likenesses(_embeddings(path, shape, settings, faces)))[0, 1]
        for settings in progress(candidates, "Trying the network")
    ]
    best = int(np.nan_to_num(agreements).argmax())
    if not agreements[best] >= MIN_AGREEMENT:
        raise InputError(
            f"{path} does not tell faces apart; check that it embeds faces, and its mean and scale"
        )
    return candidates[best]


def _candidates(given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    chosen = {name: value for name, value in given.items() if value is not None}
    usual = (
        {"mean": mean, "scale": scale, "channels": channels} | chosen
        for (mean, scale), channels in itertools.product(SCALINGS, ("rgb", "bgr"))
    )
    yield from {tuple(settings.values()): settings for settings in usual}.values()


def _embeddings(path: Path, shape: Shape, settings: dict[str, Any], faces: Sequence[Face]) -> Floats:
    network, size = Embedder(file=path, size=shape.side, **settings), (shape.side, shape.side)
    pictures = (
        np.asarray(cv2.resize(face.image, size, interpolation=cv2.INTER_AREA), np.uint8) for face in faces
    )
    return np.stack([network.run(picture)[0].ravel() for picture in pictures])


def _likenesses(embeddings: Floats) -> Floats:
    centred = unit(unit(embeddings) - unit(embeddings).mean(axis=0))
    return (centred @ centred.T)[np.triu_indices(len(centred), 1)]


def _config(path: Path, shape: Shape, settings: dict[str, Any]) -> dict[str, Any]:
    kind = {"use": "onnx_map", "tensor": shape.feature_map} if shape.feature_map else {"use": "onnx"}
    return {
        "extends": "default",
        "preprocess": {"align": {"size": shape.side}},
        "extract": {**kind, "file": str(path), "size": shape.side, **settings},
    }


def _trained(config: dict[str, Any], crops: Sequence[FaceCrop]) -> System:
    """Each photo stands for a person, and its CCTV copies for their probes."""
    rng, lines = np.random.default_rng(0), ["path,subject"]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for person, crop in enumerate(progress(crops, "Simulating CCTV")):
            # Mirrored, so that the light and the pose are not taken for the person's own.
            copies = [small_copy(crop, band, rng)[:, ::-1].copy() for band in SIZE_BANDS]
            for number, picture in enumerate([crop.image, *copies]):
                (folder / f"{person}-{number}.png").write_bytes(encode(picture))
                lines.append(f"{person}-{number}.png,adopted {person}")
        (folder / "photos.csv").write_text("\n".join(lines))
        (folder / "system.yaml").write_text(json.dumps(config))
        return cast(System, train(folder / "system.yaml", folder / "photos.csv"))
