"""Finding, following and describing the people in a probe."""

from biover.capture.observing import Selection, observe
from biover.capture.tracks import Capture, Track

__all__ = ["Capture", "Selection", "Track", "observe"]
