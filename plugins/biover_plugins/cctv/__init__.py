"""Making the reference meet a small or turned probe: degraded views, a feature map, and their scorer."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("low_resolution", "augment", f"{__name__}.low_resolution:LowResolution"),
        Component("onnx_map", "extract", f"{__name__}.map_extractor:MapExtractor"),
        Component("small_embedder", "extract", f"{__name__}.small_embedder:SmallEmbedder"),
        Component("multi_condition", "score", f"{__name__}.multi_condition:MultiCondition"),
    ]
