"""Maciel and Costeira's shape and texture prototypes."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("face_space", "model", f"{__name__}.learning:FaceSpaceModel"),
        Component("prototypes", "source", f"{__name__}.generator:Prototypes"),
        Component("parallel_deformation", "augment", f"{__name__}.augmenter:ParallelDeformation"),
    ]
