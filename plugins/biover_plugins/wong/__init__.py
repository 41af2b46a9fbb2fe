"""Wong, Sanderson and Lovell (2009), and the components that go past it."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return []
