"""Training networks with PyTorch, from unlabelled photos. Verifying never imports these modules."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("sface_adaptation", "model", f"{__name__}.models:SFaceAdaptation"),
        Component("embedder_network", "model", f"{__name__}.models:EmbedderNetwork"),
        Component("detector_network", "model", f"{__name__}.models:DetectorNetwork"),
    ]
