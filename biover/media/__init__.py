"""Turning what users give (paths, bytes, arrays) into RGB pictures."""

from biover.media.clips import open_clip
from biover.media.frames import Clip
from biover.media.inputs import Input, Source
from biover.media.stills import read_image, read_pages
from biover.types.frames import Frame

__all__ = ["Clip", "Frame", "Input", "Source", "open_clip", "read_image", "read_pages"]
