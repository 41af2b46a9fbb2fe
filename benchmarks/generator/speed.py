"""The time of each job."""

import itertools
from collections.abc import Callable

from benchmarks.generator.shared import Table, frontals, generator, system
from benchmarks.reporting import milliseconds
from biover_plugins.prototypes.augmenter import ParallelDeformation
from biover_plugins.prototypes.vectorising import Vectoriser


def speed() -> Table:
    yield "Job", "Median ms"
    face, photo = generator.face(0), frontals("test")[0][0]
    sliders = {one.name: 0.4 for one in generator.properties}
    blocks = Vectoriser(generator.space.photos, "blocks")
    seeds = itertools.count(1)  # the generator remembers its last few faces
    deformer = ParallelDeformation()
    aligned = system().portrait(photo.image).face
    jobs: dict[str, Callable[[], object]] = {
        "One edit, rendered at 256x329": lambda: generator.render(
            generator.evolve(face, {"age": 1}, "mixed"), 256
        ),
        "All eleven properties at once": lambda: generator.render(generator.evolve(face, sliders), 256),
        "A new face at 420x540": lambda: generator.render(generator.face(next(seeds))),
        "Vectorising a photo": lambda: generator.vectorise(photo),
        "The same by block search": lambda: blocks.fit(photo),
        "Editing a 675 px photo, with its vectorising": lambda: generator.edit(photo, [{"smile": 1}]),
        "The augmenter's three views at 112 px": lambda: deformer.augment([aligned]),
    }
    for name, job in jobs.items():
        yield name, milliseconds(job, 31)
