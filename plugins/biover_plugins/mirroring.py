"""The five landmarks of a mirrored face."""

from biover import Floats

#: Their order once the face is mirrored: the eyes change places, and so do the mouth's corners.
MIRRORED = [1, 0, 2, 4, 3]


def mirror_landmarks(landmarks: Floats, width: int) -> Floats:
    """Where they lie in the mirror image of a picture that wide."""
    return landmarks[MIRRORED] * (-1, 1) + (width - 1, 0)
