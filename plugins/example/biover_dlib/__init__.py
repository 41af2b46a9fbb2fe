"""The entry point. It names the classes without importing them, so dlib loads only when a config uses it."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("dlib_hog", "detect", "biover_dlib.components:HogDetector"),
        Component("dlib_resnet", "extract", "biover_dlib.components:ResnetExtractor"),
    ]
