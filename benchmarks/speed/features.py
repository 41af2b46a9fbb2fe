"""Each feature, as each interface does it. `scale` is 1 for the usual size, and 10 for ten times that."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import biover
from benchmarks.peer import Peer
from benchmarks.speed import rival
from benchmarks.speed.inputs import FPS, Inputs
from biover.gallery.bulk import enrol_all
from biover.generation import load_generator
from biover.rendering.encoding import encode

Request = tuple[str, dict[str, Any]]  # such as "GET /v1/system", and httpx's arguments


@dataclass(frozen=True)
class Job:
    """It runs in an empty folder, with a gallery that holds person 0 under the ids 0, 1, 2..."""

    library: Callable[[biover.Gallery], object]
    command: Sequence[object]
    requests: Callable[[], list[Request]] | None = None
    peer: Callable[[Peer], Callable[[], object]] | None = None  # prepares, and returns what is timed
    enrolled: int = 1
    system: str = "default"
    repeatable: bool = True


@dataclass(frozen=True)
class Feature:
    title: str
    sizes: str
    job: Callable[[Inputs, int], Job]


_system = functools.cache(biover.load)
_generator = functools.cache(load_generator)
_seeds = itertools.count()


def _files(field: str, *paths: Path) -> dict[str, Any]:
    return {"files": [(field, path.read_bytes()) for path in paths]}


def _enrol(photo: Path, *, peer: bool = False) -> Job:
    return Job(
        lambda gallery: gallery.enrol("0", photo, existing="replace"),
        ["enrol", "0", photo, "--replace"],
        lambda: [("PUT /v1/subjects/0", _files("photo", photo) | {"data": {"existing": "replace"}})],
        (lambda peer: functools.partial(peer.embed, photo)) if peer else None,
    )


def _verify(inputs: Inputs, *probes: Path, peer: bool = True) -> Job:
    def theirs(peer: Peer) -> Callable[[], object]:
        return functools.partial(rival.verify, peer, peer.embed(inputs.passport(0)), *probes)

    return Job(
        lambda gallery: gallery.verify("0", *probes),
        ["verify", "0", *probes],
        lambda: [("POST /v1/subjects/0/verify", _files("probe", *probes))],
        theirs if peer else None,
    )


def _crops(inputs: Inputs, scale: int) -> Job:
    return _verify(inputs, *(inputs.crop(0, take) for take in range(scale)))


def _1080p(inputs: Inputs, scale: int) -> Job:
    return _verify(inputs, inputs.frame(0, round(1080 * math.sqrt(scale))))


def _4k(inputs: Inputs, scale: int) -> Job:
    return _verify(inputs, *(inputs.frame(0, 2160, take) for take in range(scale)))


def _clip(inputs: Inputs, scale: int) -> Job:
    # The peer's work is the same for each frame, and the long clip would take it most of a minute.
    return _verify(inputs, inputs.clip(1, 3 * FPS, scale), peer=scale == 1)


def _report(inputs: Inputs, scale: int) -> Job:
    clip = inputs.clip(0, 3 * FPS, scale)

    def library(gallery: biover.Gallery) -> str:
        return biover.case_report(gallery.examine("0", clip), gallery.reference("0").template, clip)

    return Job(
        library,
        ["verify", "0", clip, "--report", "case.html"],
        lambda: [("POST /v1/subjects/0/verify", _files("probe", clip) | {"data": {"report": "true"}})],
    )


def _train(inputs: Inputs, scale: int) -> Job:
    start, data = inputs.config(), inputs.studio(10 * scale)
    return Job(
        lambda _: biover.train(start, data).save("out.biover"),
        ["train", start, data, "--out", "out.biover"],
        repeatable=False,
    )


def _calibrate(inputs: Inputs, scale: int) -> Job:
    trials = inputs.trials(10 * scale, 40 * scale)
    return Job(
        lambda gallery: biover.calibrate(gallery.system, trials, fmr=0.1).save("out.biover"),
        ["calibrate", trials, "--fmr", 0.1, "--out", "out.biover"],
        repeatable=False,
    )


def _evaluate(inputs: Inputs, scale: int) -> Job:
    trials = inputs.trials(10 * scale, 40 * scale)
    return Job(
        lambda gallery: biover.save_evaluations("out", biover.evaluate(gallery.system, trials)),
        ["evaluate", trials, "--out", "out"],
        peer=lambda peer: functools.partial(rival.evaluate, peer, trials),
        repeatable=False,
    )


def _generate(_: Inputs, scale: int, controls: dict[str, float] | None = None) -> Job:
    # The generator remembers its last few faces, so no seed is asked for twice.
    count, levels = 4 * scale, controls or {}
    options = [word for name, level in levels.items() for word in ("--adjust", f"{name}={level}")]

    def draw(_: biover.Gallery) -> None:
        for seed in itertools.islice(_seeds, count):
            face = _generator().adjust(_generator().face(seed), levels)
            Path(f"{seed}.png").write_bytes(encode(_generator().render(face).image))

    return Job(
        draw,
        ["generate", "--seed", 0, "--count", count, "--out", "out", *options],
        lambda: [
            ("POST /v1/composite", {"json": {"seed": seed, "controls": levels}})
            for seed in itertools.islice(_seeds, count)
        ],
    )


def _synthesise(inputs: Inputs, scale: int) -> Job:
    photo = inputs.passport(0, scale)
    return Job(
        lambda gallery: biover.synthesise(gallery.system, photo, "out"),
        ["synthesise", photo, "--out", "out"],
        lambda: [("POST /v1/portrait", _files("photo", photo))],
        system="classical",
    )


def _import(inputs: Inputs, scale: int) -> Job:
    roster = inputs.roster(4 * scale)

    def library(gallery: biover.Gallery) -> None:
        if failures := enrol_all(gallery, roster).failures:
            raise RuntimeError(failures)

    return Job(library, ["gallery", "import", roster], repeatable=False)


def _migrate(_: Inputs, scale: int) -> Job:
    return Job(
        lambda gallery: gallery.migrate(_system("default")),
        ["gallery", "migrate", "--config", "default"],
        enrolled=4 * scale,
        system="classical",
        repeatable=False,
    )


def _erase(_: Inputs, scale: int) -> Job:
    ids = map(str, itertools.count())
    return Job(
        lambda gallery: gallery.erase(next(ids)),
        ["gallery", "erase", "0", "--yes"],
        lambda: [(f"DELETE /v1/subjects/{next(ids)}", {})],
        enrolled=100 * scale,
    )


def _upkeep(
    title: str, library: Callable[[biover.Gallery], object], *words: str, once: bool = False
) -> Feature:
    def job(_: Inputs, scale: int) -> Job:
        return Job(library, ["gallery", *words], enrolled=100 * scale, repeatable=not once)

    return Feature(title, "100, 1,000 people", job)


FEATURES = {
    "enrol": Feature(
        "Enrol a photo", "0.2, 2 MP", lambda inputs, scale: _enrol(inputs.passport(0, scale), peer=True)
    ),
    "scan": Feature("Enrol an A4 scan", "4, 39 MP", lambda inputs, scale: _enrol(inputs.scan(scale))),
    "dg2": Feature("Enrol a DG2, JPEG 2000", "0.2, 2 MP", lambda inputs, scale: _enrol(inputs.dg2(scale))),
    "crop": Feature("Verify small crops", "1, 10 crops", _crops),
    "photo": Feature(
        "Verify a photo", "0.5, 5 MP", lambda inputs, scale: _verify(inputs, inputs.photo(0, scale))
    ),
    "1080p": Feature("Verify a frame", "1080p, 21 MP", _1080p),
    "4k": Feature("Verify 4K frames", "1, 10 frames", _4k),
    "clip": Feature("Verify a 1080p clip", "3, 30 s", _clip),
    "report": Feature("Verify a clip, with a case report", "3, 30 s", _report),
    "train": Feature("Train `wong2009`, one view", "40, 400 images", _train),
    "calibrate": Feature("Calibrate", "40, 400 images", _calibrate),
    "evaluate": Feature("Evaluate", "40, 400 images", _evaluate),
    "generate": Feature("Generate", "4, 40 faces", _generate),
    "controls": Feature(
        "Generate with three controls",
        "4, 40 faces",
        functools.partial(_generate, controls={"age": 60, "beard": 1, "jaw": 1}),
    ),
    "synthesise": Feature("Synthesise with `classical`", "0.2, 2 MP", _synthesise),
    "import": Feature("Import", "4, 40 people", _import),
    "migrate": Feature("Migrate to `default`", "4, 40 people", _migrate),
    "erase": Feature("Erase a person", "100, 1,000 people", _erase),
    "list": _upkeep("List", biover.Gallery.entries, "list"),
    "audit": _upkeep("Audit", lambda gallery: list(gallery.audit()), "audit"),
    "backup": _upkeep("Back up", lambda gallery: gallery.backup("copy.db"), "backup", "copy.db", once=True),
    "rotate-key": _upkeep("Rotate the key", biover.Gallery.rotate_key, "rotate-key"),
}
