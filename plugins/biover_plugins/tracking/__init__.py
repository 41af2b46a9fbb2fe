"""Following the people in stills and clips, and choosing their best frames."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("motion", "track", f"{__name__}.tracker:MotionTracker"),
    ]
