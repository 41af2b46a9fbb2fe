"""Generated faces, with the scores that commit dbe0ab3 gave them in float32 and the files that it wrote.

Nothing here is ever written again by a later release: that would defeat the tests.
"""

from pathlib import Path

GOLDEN = Path(__file__).parent
GALLERY_KEY = "5a" * 32
