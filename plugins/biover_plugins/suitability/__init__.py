"""Refusing what can't be a reference."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("suitability", "check", f"{__name__}.check:Suitability"),
        Component("fault_classifier", "model", f"{__name__}.training:FaultClassifier"),
    ]
