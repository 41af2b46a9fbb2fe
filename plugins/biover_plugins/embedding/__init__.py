"""Embeddings from SFace or any ONNX network, their fusion, and the cosine between them."""

from biover import Component, ModelFile, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("onnx", "extract", f"{__name__}.extractor:OnnxExtractor"),
        Component("fusion", "extract", f"{__name__}.fusion:Fusion"),
        Component("cosine", "score", f"{__name__}.cosine:Cosine"),
    ]


@hookimpl
def biover_models() -> list[ModelFile]:
    return [
        ModelFile(
            name="sface",
            repository="opencv/face_recognition_sface",
            filename="face_recognition_sface_2021dec_int8bq.onnx",
            size=10_667_852,
            sha256="fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
            licence="Apache-2.0",
        ),
    ]
