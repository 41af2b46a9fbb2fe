"""Making the gallery meet the probe: degraded views of the reference, and scorers for embeddings."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("low_resolution", "augment", f"{__name__}.low_resolution:LowResolution"),
        Component("cosine", "score", f"{__name__}.cosine:Cosine"),
        Component("multi_condition", "score", f"{__name__}.multi_condition:MultiCondition"),
    ]
