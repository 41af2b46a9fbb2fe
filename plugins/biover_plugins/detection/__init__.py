"""Face detectors: YuNet with corrected landmarks, and a small one that needs no download."""

from biover import Component, ModelFile, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [
        Component("yunet", "detect", f"{__name__}.yunet:YuNet"),
        Component("small_detector", "detect", f"{__name__}.small:SmallDetector"),
        Component("landmark_regression", "model", f"{__name__}.regression:LandmarkRegression"),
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
    ]
