"""Maciel and Costeira's shape and texture prototypes."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return []
