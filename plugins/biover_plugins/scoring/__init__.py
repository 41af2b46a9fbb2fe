"""Scorers for unit-length embeddings."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [Component("cosine", "score", f"{__name__}.cosine:Cosine")]
