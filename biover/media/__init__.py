"""Turning what users give (paths, bytes, arrays) into RGB pictures."""

from biover.media.clips import Clip, Frame, open_clip
from biover.media.stills import Source, read_image

__all__ = ["Clip", "Frame", "Source", "open_clip", "read_image"]
