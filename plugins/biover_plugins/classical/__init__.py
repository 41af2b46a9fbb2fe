"""What a system needs to work with no download: a face finder, an aligner for any yaw, and local features."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("gradient_scan", "detect", f"{__name__}.detector:GradientScan"),
        Component("eye_mouth", "align", f"{__name__}.aligner:EyeMouth"),
        Component("local_cca", "extract", f"{__name__}.extractor:LocalCca"),
    ]
