"""From a cohort's faces to the space and the centres. Only means and covariances are kept."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from biover import ALTERATIONS, CohortFace, Features, Floats, InputError, State
from biover.toolkit import cluster, unit
from biover_plugins.cohort.space import size_terms, smallness, unit_parts

MIN_PEOPLE = 8  # in any mean that is kept
MAX_EMBEDDING, MAX_DIMENSIONS = 512, 224  # a longer embedding, and any map, is reduced to the second
#: How strongly the mean shifts of variants and of sites, and the cohort's own main directions, are damped.
VARIANT_DAMPING, SITE_DAMPING, WHITENING = 4.0, 2.0, 0.2
#: People for each centre: in the main cohort, and in a small site or a small cohort.
PEOPLE_A_CENTRE, PEOPLE_A_CENTRE_IF_FEW, FEW = 30, 11, 2000


def fit_space(faces: Sequence[CohortFace], boundary: int) -> State:
    """`boundary` is where the embedding ends and any feature map begins."""
    rows = Features.concatenate([face.features for face in faces])
    vectors, terms = unit_parts(rows.vectors, boundary), size_terms(smallness(rows.conditions))
    main = np.array([not face.site for face in faces])
    clean = main & [face.variant == "clean" for face in faces]
    unaltered = clean | (main & [face.variant.startswith("small") for face in faces])
    means = np.linalg.lstsq(terms[unaltered], vectors[unaltered], rcond=1e-3)[0]
    centred = vectors - terms @ means
    variants, sites, traits = _mean_shifts(faces, centred)
    embedding, feature_map = slice(0, boundary), slice(boundary, None)
    # A few people can't show which of an embedding's directions are idle, so a usual one keeps them all.
    axes = (
        np.eye(boundary, dtype=np.float32)
        if boundary <= MAX_EMBEDDING
        else _principal_axes(centred[clean, embedding])[0]
    )
    basis, variances = _principal_axes(centred[clean, feature_map])

    def damping(part: slice, onto: Floats) -> Floats:
        return _damping(centred[clean, part] @ onto, variants[:, part] @ onto, sites[:, part] @ onto)

    return {
        "means": means,
        "embedding": (axes @ damping(embedding, axes)).astype(np.float16),
        "traits": unit(traits[:, embedding]).T.astype(np.float16),
        "basis": basis.astype(np.float16),
        "map": damping(feature_map, basis).astype(np.float16),
        "whitening": (1 / np.sqrt(variances * len(variances))).astype(np.float32),
    }


def fit_centres(faces: Sequence[CohortFace], embeddings: Floats, site_gain: float) -> State:
    """Each centre is a mean of `MIN_PEOPLE` or more. They are stored in 8 bits, with a scale for each."""
    centres, gains = [], []
    for (site, *_), members in _strata(faces).items():
        size = PEOPLE_A_CENTRE_IF_FEW if site or len(faces) < FEW else PEOPLE_A_CENTRE
        points = embeddings[members]
        labels = cluster(points, max(len(points) // size, 1))
        for label in np.flatnonzero(np.bincount(labels) >= MIN_PEOPLE):
            centres.append(points[labels == label].mean(axis=0))
            gains.append(site_gain if site else 1.0)
    if not centres:
        raise InputError(f"a cohort needs faces of at least {MIN_PEOPLE} people, and thousands are better")
    scaled = unit(np.array(centres)) * np.array(gains)[:, None]
    steps = np.abs(scaled).max(axis=1, keepdims=True) / 127
    return {"centres": np.rint(scaled / steps).astype(np.int8), "steps": steps.astype(np.float32)}


def _strata(faces: Sequence[CohortFace]) -> dict[tuple[str, str, int], list[int]]:
    """The faces of each site and variant, split so that nobody is in one stratum twice."""
    strata = defaultdict(list)
    for index, face in enumerate(faces):
        strata[face.site, face.variant, face.photo].append(index)
    return strata


def _mean_shifts(faces: Sequence[CohortFace], centred: Floats) -> tuple[Floats, Floats, Floats]:
    """A row for each stratum: of the main cohort, of the other sites, and of the main one's alterations."""
    strata = {key: members for key, members in _strata(faces).items() if len(members) >= MIN_PEOPLE}
    means = np.array([centred[members].mean(axis=0) for members in strata.values()]).reshape(
        -1, centred.shape[1]
    )
    from_site = np.array([bool(site) for site, *_ in strata], bool)
    altered = np.array([variant in ALTERATIONS for _, variant, _ in strata], bool)
    return means[~from_site], means[from_site], means[altered & ~from_site]


def _principal_axes(rows: Floats) -> tuple[Floats, Floats]:
    """A column for each of the main directions, and the variance along it."""
    from sklearn.utils.extmath import randomized_svd

    count = min(MAX_DIMENSIONS, rows.shape[1], len(rows) // MIN_PEOPLE)
    if not count:
        return np.zeros((rows.shape[1], 0), np.float32), np.zeros(0, np.float32)
    _, spread, axes = randomized_svd(rows, count, random_state=0)
    return axes.T, spread**2 / len(rows) + 1e-9


def _damping(clean: Floats, variants: Floats, sites: Floats) -> Floats:
    """The map that shrinks each direction by how much shifts lie along it."""
    if not clean.size:
        return np.zeros((0, 0))
    shifts = VARIANT_DAMPING * _moment(variants) + SITE_DAMPING * _moment(sites) + WHITENING * _moment(clean)
    values, directions = np.linalg.eigh(np.eye(clean.shape[1]) + shifts / np.mean(clean**2))
    return directions / np.sqrt(values)


def _moment(rows: Floats) -> Floats:
    return rows.T @ rows / max(len(rows), 1)
