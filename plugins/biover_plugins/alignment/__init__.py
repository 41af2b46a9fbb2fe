"""Alignment by landmarks, and the measurement of a face's condition."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("eyes", "align", f"{__name__}.aligners:Eyes"),
        Component("five_point", "align", f"{__name__}.aligners:FivePoint"),
    ]
