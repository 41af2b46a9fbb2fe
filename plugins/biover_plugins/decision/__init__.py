"""Calibration by probe condition."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [Component("by_condition", "decide", f"{__name__}.by_condition:ByCondition")]
