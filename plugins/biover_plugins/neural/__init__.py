"""Pretrained networks: YuNet to find faces, and SFace or any ONNX model to describe them."""

from biover import Component, ModelFile, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("yunet", "detect", f"{__name__}.yunet:YuNet"),
        Component("landmark_regression", "model", f"{__name__}.regression:LandmarkRegression"),
        Component("onnx", "extract", f"{__name__}.extractor:OnnxExtractor"),
        Component("onnx_map", "extract", f"{__name__}.map_extractor:MapExtractor"),
    ]


@hookimpl
def biover_models() -> list[ModelFile]:
    return [
        ModelFile(
            name="yunet",
            repository="opencv/face_detection_yunet",
            filename="face_detection_yunet_2023mar_int8bq.onnx",
            size=122_489,
            sha256="49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
            licence="MIT",
        ),
        ModelFile(
            name="sface",
            repository="opencv/face_recognition_sface",
            filename="face_recognition_sface_2021dec_int8bq.onnx",
            size=10_667_852,
            sha256="fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
            licence="Apache-2.0",
        ),
    ]
