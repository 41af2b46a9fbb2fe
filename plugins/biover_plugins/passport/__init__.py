"""Finding the holder's portrait in a photo or document, and measuring it against passport limits."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("passport", "portrait", f"{__name__}.finder:PassportFinder"),
    ]
