"""Finding, following and describing the people in a probe."""

from biover.capture.observing import observe
from biover.capture.selection import Selection
from biover.capture.tracks import Capture, Track

__all__ = ["Capture", "Selection", "Track", "observe"]
