"""No small file costs gigabytes or minutes, and no host program is harmed."""

import io
import os
import subprocess
import sys

import numpy as np
import PIL.Image
import pytest

from biover import InputError, read_image
from biover.media import open_clip, pdf, video
from tests.support.clips import write_clip
from tests.support.documents import encoded, pdf_of
from tests.support.people import passport


def fan(levels):
    """Each form draws the next ten times."""
    forms = [
        (b"/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</F %d 0 R>>>>" % (6 + level), b"/F Do " * 10)
        for level in range(levels)
    ]
    return pdf_of(
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]/Contents 4 0 R/Resources<</XObject<</F 5 0 R>>>>>>",
        (b"", b"/F Do"),
        *forms,
        (b"/Subtype/Form/BBox[0 0 9 9]", b"0 0 5 5 re f"),
    )


@pytest.mark.parametrize(
    ("limit", "value", "named"), [("MAX_MEGABYTES", 300, "300 MB"), ("MAX_SECONDS", 1, "1 s")]
)
def test_a_pdf_that_multiplies_its_work_is_refused_by_name_of_the_limit(monkeypatch, limit, value, named):
    assert read_image(fan(2)).size
    monkeypatch.setattr(pdf, limit, value)
    with pytest.raises(InputError, match=f"within the limit of {named}"):
        read_image(fan(10))
    monkeypatch.undo()
    assert read_image(encoded(passport(0), "PDF")).shape == passport(0).shape


def test_an_animation_past_its_limits_is_refused_before_its_first_frame():
    frames = [PIL.Image.new("P", (8, 8), index % 2) for index in range(120)]
    for frame in frames:
        frame.putpalette([0, 0, 0, 255, 255, 255])
    frames[0].save(file := io.BytesIO(), "GIF", save_all=True, append_images=frames[1:])
    for side, limit in (9000, "16 megapixels"), (3900, "1000 megapixels in all its frames"):
        data = file.getvalue()[:6] + side.to_bytes(2, "little") * 2 + file.getvalue()[10:]
        with pytest.raises(InputError, match=limit), open_clip(data) as clip:
            next(iter(clip))


def test_a_video_with_far_more_pixels_than_its_bytes_can_hold_is_stopped(monkeypatch, tmp_path):
    blank = write_clip(tmp_path / "blank.h264", [np.zeros((2160, 3840, 3), np.uint8)] * 40)
    monkeypatch.setattr(video, "FREE_PIXELS", 0)
    monkeypatch.setattr(video, "MAX_PIXELS_A_BYTE", 5000)
    with pytest.raises(InputError, match="pixels for each of its bytes"), open_clip(blank) as clip:
        list(clip)


def test_a_large_picture_is_converted_in_bands_to_the_same_pixels():
    grey = np.tile(passport(0)[..., 1], (5, 5))
    for pixels in grey, grey.astype(np.uint16) * 257:
        assert np.array_equal(read_image(encoded(pixels, "TIFF"))[..., 0], grey)


FORKING = """
import multiprocessing, biover
from concurrent.futures import ThreadPoolExecutor

system = biover.load("default")
claim = lambda _: system.compare("passport.jpg", "door.jpg").verdict.code
list(ThreadPoolExecutor(4).map(claim, range(12)))
work = lambda: print(*ThreadPoolExecutor(2).map(claim, range(2)), flush=True)
child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
child.start()
child.join(60)
"""
CONVERTING = """
import sys, types, biover

biover.load("default").observe("door.jpg")
import openvino

assert "openvino.tools.ovc" not in sys.modules
sys.modules["openvino.tools.ovc"] = types.SimpleNamespace(convert_model="found")  # the real one phones home
print(openvino.convert_model)
"""


@pytest.mark.parametrize(
    ("program", "output"), [(FORKING, "match match\n"), (CONVERTING, "found\n")], ids=["fork", "convert"]
)
def test_the_host_program_can_still_fork_and_convert_models(desk, program, output):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, env=os.environ)
    assert done.stdout == output, done.stderr
