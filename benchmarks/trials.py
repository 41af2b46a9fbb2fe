"""The standard trial lists, behind every shipped calibration and every figure.

Each is written once into the folder given, and found there the next time. A probe's damage is seeded by its
name, so a list with fewer probes is a subset of one with more.
"""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

import biover
from benchmarks.data import DATA, Row, rows, write_list
from biover.media.lists import read_samples
from biover.simulation.cctv import simulate_probe
from biover.storage.files import write_atomically

People = Literal["development", "test", "all"]

#: Face heights in pixels; None is the clean photo.
SIZES = (None, 56, 36, 24)
LONDON_FACE_HEIGHT = 310  # the usual height from forehead to chin in the 675 px photos


def cfp(
    folder: Path,
    people: People,
    *,
    probes: int | None = None,
    sizes: Sequence[int | None] = SIZES,
    damage: Sequence[str] = (),
) -> Path:
    """Each person's first frontal against their 9 other frontals and 4 profiles, or `probes` of each.

    The columns to report by are `view`, `size`, and `condition`, such as "profile 36".
    """
    index = rows("cfp", people)
    references = [row for row in index if row["path"].endswith("frontal_01.jpg")]
    clean = _first([row for row in index if row not in references], probes, "view")
    made = _at_sizes(folder, clean, sizes, damage, len)
    return _write(folder / _name("cfp", people, probes, sizes, damage), references, made)


def london(
    folder: Path,
    people: People,
    *,
    views: Sequence[str] = ("frontal", "three-quarter", "profile"),
    probes: int | None = None,
    sizes: Sequence[int | None] = SIZES,
    damage: Sequence[str] = (),
) -> Path:
    """Each person's neutral frontal against their smiling photos: one frontal, and two of each other view.

    The columns are those of `cfp`, with `yaw` and the self-reported `gender` and `ethnicity`.
    """
    index = [{**row, "view": _view(float(row["yaw"]))} for row in rows("london", people)]
    references = [row for row in index if (row["expression"], row["view"]) == ("neutral", "frontal")]
    smiling = [row for row in index if row["expression"] == "smiling" and row["view"] in views]
    made = _at_sizes(folder, _first(smiling, probes, "view"), sizes, damage, lambda _: LONDON_FACE_HEIGHT)
    return _write(
        folder / _name("-".join(["london", *views]), people, probes, sizes, damage), references, made
    )


def bursts(folder: Path, people: People, *, frames: int = 6, sizes: Sequence[int] = (56, 36, 24)) -> Path:
    """As `cfp` with one probe a view, but each is several frames of its photo, with their own damage.

    Joined to a calibration list, these show how fusing frames moves strangers' scores.
    """
    index = rows("cfp", people)
    references = [row for row in index if row["path"].endswith("frontal_01.jpg")]
    clean = list(_first(reversed([row for row in index if row not in references]), 1, "view"))
    made = [
        {**row, "capture_id": row["condition"], "condition": f"{row['condition']} x{frames}"}
        for frame in range(frames)
        for row in _at_sizes(folder, clean, sizes, (), len, frame)
    ]
    return _write(folder / _name("cfp-bursts", people, frames, sizes, ()), references, made)


def joined(path: Path, *lists: Path) -> Path:
    """One list of the people of several."""
    entries = [
        {"path": sample.path, "subject": sample.subject, **sample.labels}
        for one in lists
        for sample in read_samples(one)
    ]
    # Two lists of the same people hold the same references.
    return write_list(
        path, {(entry["path"], entry.get("capture_id") or ""): entry for entry in entries}.values()
    )


def _view(yaw: float) -> str:
    return "frontal" if abs(yaw) < 20 else "three-quarter" if abs(yaw) < 65 else "profile"


def _first(index: Iterable[Row], count: int | None, column: str) -> Iterator[Row]:
    seen: Counter[tuple[str, str]] = Counter()
    for row in index:
        seen[key := (row["subject"], row[column])] += 1
        if count is None or seen[key] <= count:
            yield row


def _at_sizes(
    folder: Path,
    clean: Iterable[Row],
    sizes: Sequence[int | None],
    damage: Sequence[str],
    face_height: Callable[[biover.Image], float],
    frame: int = 0,
) -> Iterator[Row]:
    for row in clean:
        name, image = Path(row["path"]).relative_to(DATA), None
        for size in sizes:
            labels = {"size": str(size or "clean"), "condition": f"{row['view']} {size or 'clean'}"}
            if size is None:
                yield {**row, **labels}
                continue
            path = folder.resolve() / "-".join([f"{size}.{frame}".removesuffix(".0"), *damage]) / name
            if not path.exists():
                image = biover.read_image(row["path"]) if image is None else image
                rng = np.random.default_rng([zlib.crc32(name.as_posix().encode()), size, frame])
                write_atomically(path, simulate_probe(image, face_height(image), size, rng, damage))
            yield {**row, **labels, "path": str(path), "simulated": "+".join(["cctv", *damage])}


def _name(
    dataset: str, people: People, probes: int | None, sizes: Sequence[int | None], damage: Sequence[str]
) -> str:
    parts = [dataset, people, f"{probes or 'all'}", *(str(size or "clean") for size in sizes), *damage]
    return "-".join(parts) + ".csv"


def _write(path: Path, references: Iterable[Row], probes: Iterable[Row]) -> Path:
    entries = [
        {**{key: cell for key, cell in row.items() if key not in ("fold", "age", "expression")}, "role": role}
        for role, side in (("reference", references), ("probe", probes))
        for row in side
    ]
    return write_list(path, entries)
