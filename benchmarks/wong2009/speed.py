"""Synthesis and scoring speed: `python -m benchmarks.wong2009.speed`. It needs no data."""

import itertools
from collections.abc import Iterator

import cv2
import numpy as np
from scipy.fft import dct

import biover
from benchmarks.reporting import milliseconds, table
from biover import Floats
from biover_plugins.wong.regression import Regression, Settings

Place = tuple[slice, slice]
_DCT = dct(np.eye(8), axis=0, norm="ortho")[:4]


def _places(side: int, step: int) -> Iterator[Place]:
    spans = [slice(start, start + 8) for start in range(0, side - 7, step)]
    return itertools.product(spans, spans)


def plain_fit(sources: Floats, targets: Floats, step: int = 1) -> list[Floats]:
    """Equation 4 as the paper has it, a block at a time."""
    matrices = []
    for place in _places(sources.shape[-1], step):
        a, b = ((_DCT @ faces[:, *place] @ _DCT.T).reshape(len(faces), 16) for faces in (sources, targets))
        a = np.column_stack([np.ones(len(a)), a])
        matrices.append(np.linalg.solve(a.T @ a, a.T @ b))
    return matrices


def plain_synthesis(matrices: list[Floats], face: Floats, step: int = 1) -> Floats:
    """Steps 1 to 5 as the paper has them."""
    total, count = np.zeros((2, *face.shape))
    for place, matrix in zip(_places(len(face), step), matrices, strict=True):
        vector = matrix[0] + (_DCT @ face[place] @ _DCT.T).ravel() @ matrix[1:]
        total[place] += _DCT.T @ vector.reshape(4, 4) @ _DCT
        count[place] += 1
    return total / count


def textures(count: int, side: int = 64) -> tuple[Floats, Floats]:
    """Smooth random pictures, and a shifted and noisy partner for each."""
    noise = np.random.default_rng(0).normal(128, 100, (2, count, side, side))
    smooth = np.array([[cv2.GaussianBlur(one, (0, 0), 1) for one in kind] for kind in noise], np.float32)
    return smooth[0], 0.7 * np.roll(smooth[0], 2, axis=2) + 0.3 * smooth[1]


def _scoring(name: str) -> float:
    system, rng = biover.load(name), np.random.default_rng(0)
    portrait = biover.load_generator().render(biover.load_generator().face(0)).image
    views = system.enrol(portrait).features

    def like(features: biover.Features) -> biover.Features:
        return biover.Features(rng.permutation(features.vectors, axis=1), features.conditions, features.views)

    references, probes = [like(views) for _ in range(1000)], [like(views.take([0])) for _ in range(10_000)]
    return milliseconds(lambda: system.pipeline.compare(references, probes), 1) / 1000


def main() -> None:
    sources, targets = textures(101)
    face, sources, targets = sources[0], sources[1:], targets[1:]

    def fit() -> Regression:
        return Regression.fit(sources[:, None], targets[:, None], Settings())

    regression, matrices = fit(), plain_fit(sources, targets)
    ours = milliseconds(lambda: regression(face[None]), 300), milliseconds(fit, 9)
    plain = (
        milliseconds(lambda: plain_synthesis(matrices, face), 9),
        milliseconds(lambda: plain_fit(sources, targets), 3),
    )
    columns: dict[str, list[object]] = {
        "One view, 3,249 blocks": ["Synthesis", "Fitting, 100 people"],
        "biover (ms)": [f"{one:.2f}" for one in ours],
        "Plain NumPy loop (ms)": [*plain],
        "Times faster": [slow / fast for slow, fast in zip(plain, ours, strict=True)],
    }
    table("CPU time", columns)
    difference = abs(regression(face[None])[0] - plain_synthesis(matrices, face)).max()
    print(f"\nThe two outputs differ by at most {difference:.4f} grey levels.")
    names = ["wong2009", "classical"]
    table("Ten million comparisons", {"System": names, "CPU seconds": [_scoring(name) for name in names]})


if __name__ == "__main__":
    main()
