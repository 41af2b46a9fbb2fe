"""Checks against a photo that is held up to the camera."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("head_turn", "check", f"{__name__}.head_turn:HeadTurn"),
        Component("anti_spoof", "check", f"{__name__}.anti_spoof:AntiSpoof"),
    ]
