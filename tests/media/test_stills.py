import io
import os
import struct
import subprocess
import sys
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import PIL.Image
import PIL.ImageOps
import pypdfium2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biover import InputError, read_image
from biover.media import Input, open_clip, read_pages
from tests.support.documents import encoded, pages
from tests.support.people import passport, snapshot

pytestmark = pytest.mark.filterwarnings("ignore:::PIL.TiffImagePlugin")

KINDS = ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF", "BMP", "PPM", "JPEG2000", "PDF", "GIF"]


@pytest.fixture(scope="module")
def photo():
    return cv2.resize(passport(0), (140, 180), interpolation=cv2.INTER_AREA)


def difference(a, b):
    assert (a.shape, a.dtype) == (b.shape, np.uint8)
    return np.abs(a.astype(int) - b).mean()


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)


def refusal(source):
    with pytest.raises(InputError) as caught:
        read_image(source)
    assert "\n" not in str(caught.value)
    return str(caught.value)


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_is_known_by_content_and_matches(kind, photo, default, tmp_path):
    path = tmp_path / "паспорт 护照 جواز.txt"
    path.write_bytes(encoded(photo, kind))
    assert difference(read_image(path), photo) < 3
    template = default.enrol(path)
    assert default.verify(template, snapshot(0)).outcome == "match"
    assert default.verify(template, snapshot(1)).outcome == "no_match"


def test_a_path_its_bytes_and_its_array_give_one_score(default, tmp_path):
    path = tmp_path / "photo.jpg"
    path.write_bytes(encoded(passport(0), "JPEG"))
    routes = [path, str(path), path.read_bytes(), np.asarray(PIL.Image.open(path))]
    assert len({default.verify(default.enrol(route), snapshot(0)).score for route in routes}) == 1
    assert len({default.verify(default.enrol(snapshot(0)), route).score for route in routes}) == 1


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation_is_applied_once(kind, orientation, photo):
    small = photo[60:124, 20:68]
    undo = PIL.Image.fromarray(small)
    undo.getexif()[0x0112] = {6: 8, 8: 6}.get(orientation, orientation)
    exif = PIL.Image.Exif()
    exif[0x0112] = orientation
    stored = np.asarray(PIL.ImageOps.exif_transpose(undo))
    options = {"exif": exif} if kind == "TIFF" else {"exif": exif.tobytes(), "quality": 95}
    assert difference(read_image(encoded(stored, kind, **options)), small) < 3


@pytest.mark.parametrize("exif", [b"Exif\0\0", b"Exif\0\0junk junk", b"Exif\0\0II*\0\xff\xff\xff\x7f"])
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_broken_exif_spoils_no_pixels(kind, exif, photo):
    assert difference(read_image(encoded(photo, kind, exif=exif)), photo) < 3


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("P", "PNG"), ("RGBA", "PNG"), ("LAB", "TIFF")]
)
def test_colour_modes(mode, kind, photo):
    picture = PIL.Image.fromarray(photo)
    picture = picture.quantize() if mode == "P" else picture.convert(mode)
    assert difference(read_image(encoded(picture, kind)), photo) < 3


def test_inks_follow_their_profile(photo):
    """This printer's profile says that magenta prints black, and that no other ink shows."""
    ramp, identity = bytes(range(256)), struct.pack(">9i", *(65536 * np.eye(3, dtype=int)).flat)
    corners = ([b"\xff\x80\x80"] * 4 + [b"\0\x80\x80"] * 4) * 2
    table = b"mft1\0\0\0\0\4\3\2\0" + identity + ramp * 4 + b"".join(corners) + ramp * 3
    header = struct.pack(">I4xI12s12x4s88x", 144 + len(table), 2 << 24, b"prtrCMYKLab ", b"acsp")
    profile = header + struct.pack(">I4sII", 1, b"A2B0", 144, len(table)) + table
    inks = PIL.Image.fromarray(photo).convert("CMYK")
    printed = read_image(encoded(inks, "JPEG", icc_profile=profile))
    assert np.ptp(printed, axis=2).max() <= 1
    assert difference(printed, photo[..., [1, 1, 1]]) < 9
    assert difference(read_image(encoded(inks, "JPEG", icc_profile=b"junk")), photo) < 3


@pytest.mark.parametrize("kind", ["PNG", "TIFF", "PPM", "JPEG2000"])
@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_deep_grey_is_scaled_and_not_clipped(kind, bits, photo):
    deep = np.round(grey(photo) * ((2**bits - 1) / 255)).astype(np.uint16)
    assert difference(read_image(encoded(deep, kind)), np.dstack([grey(photo)] * 3)) < 0.1


def test_grey_float_and_48_bit_pixels(photo):
    for data in encoded(grey(photo), "JPEG"), encoded(grey(photo) / np.float32(255), "TIFF"):
        assert difference(read_image(data), np.dstack([grey(photo)] * 3)) < 2
    for suffix in ".png", ".tif", ".ppm":
        data = cv2.imencode(suffix, photo[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
        assert difference(read_image(data), photo) == 0


def test_what_is_transparent_becomes_white(photo):
    cutout = np.dstack([photo, np.full(photo.shape[:2], 255, np.uint8)])
    cutout[:20] = 0
    for source in cutout, encoded(cutout, "PNG"), encoded(cutout, "WEBP", lossless=True):
        image = read_image(source)
        assert (image[:20] == 255).all()
        assert (image[20:] == photo[20:]).all()


def test_jpegs_as_phones_and_cameras_write_them(photo):
    plain = encoded(photo, "JPEG")
    for data in (
        plain[:-2],
        plain + b"\0\0\0\x18ftypmp42 a motion photo's video",
        plain[:-2] + bytes(40) + plain[-2:],
        plain.replace(b"\xff\xdb", b"\0\0\xff\xdb", 1),
        encoded(photo, "JPEG", progressive=True),
        pages([photo, 255 - photo], "MPO"),
    ):
        with open_clip(data) as clip:
            [frame] = clip
        assert frame.time is None
        assert difference(frame.pixels(), read_image(plain)) == 0


def test_a_jpeg_with_rows_missing_is_refused(photo):
    data = encoded(photo, "JPEG", quality=95)
    assert "damaged" in refusal(data[:3000] + data[5000:])


@pytest.mark.parametrize("kind", KINDS)
def test_a_truncated_file_is_named(kind, photo, tmp_path):
    data, path = encoded(photo, kind), tmp_path / "half"
    path.write_bytes(data[: len(data) // 2])
    assert refusal(path).startswith(f"{path} is a damaged")


@pytest.mark.parametrize("kind", KINDS)
@given(place=st.integers(0, 400), junk=st.binary(min_size=1, max_size=3))
def test_any_damage_gives_a_picture_or_an_input_error(kind, place, junk, small_files):
    data = small_files[kind]
    try:
        image = read_image(data[:place] + junk + data[place + len(junk) :])
    except InputError:
        return
    assert (image.dtype, image.shape[2:]) == (np.uint8, (3,))


@pytest.fixture(scope="module")
def small_files(photo):
    return {kind: encoded(photo[::3, ::2][:64, :64].repeat(2, 0), kind) for kind in KINDS}


def test_what_is_no_picture_is_named(tmp_path):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "page.jpg").write_text("<html>404</html>")
    assert "empty.jpg is empty" in refusal(tmp_path / "empty.jpg")
    assert "page.jpg is not a still picture" in refusal(tmp_path / "page.jpg")
    assert "gone.jpg: no such file" in refusal(tmp_path / "gone.jpg")
    assert "is a folder" in refusal(tmp_path)
    assert r"a\nb" in refusal("a\nb")
    assert "null byte" in refusal("a\0b")
    assert "not NoneType" in refusal(None)


def test_a_pipe_is_read(photo, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[encoded(photo, "PNG")]).start()
    assert difference(read_image(pipe), photo) == 0


def test_an_open_file_is_read_and_left_open(photo):
    upload = Input.of("the upload", io.BytesIO(encoded(photo, "PNG")))
    assert difference(read_image(upload), photo) == difference(read_image(upload), photo) == 0
    assert refusal(Input.of("the upload", io.BytesIO(b"text"))).startswith("the upload is not")


def test_arrays(photo):
    assert difference(read_image(grey(photo)), np.dstack([grey(photo)] * 3)) == 0
    assert read_image(photo[:, ::-1]).flags.c_contiguous
    assert "float64" in refusal(photo / 255)
    assert "uint16" in refusal(photo.astype(np.uint16))
    assert "not 0 to 1" in refusal((photo / 255).round().astype(np.uint8))
    for wrong in photo.transpose(2, 0, 1), photo[None], photo[:0], photo.ravel():
        assert "shape" in refusal(wrong)


def test_limits_apply_before_decoding(photo, tmp_path):
    png = bytearray(encoded(photo, "PNG"))
    png[16:24] = struct.pack(">II", 20000, 20000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    assert "limit of 150 megapixels" in refusal(png)
    pdf = encoded(photo, "PDF").replace(b"/Width 140\n/Height 180", b"/Width 99999/Height 9999")
    assert "limit of 150 megapixels" in refusal(pdf)
    for kind in "PDF", "TIFF":
        assert "limit of 64 pages" in refusal(pages([photo[:8, :8]] * 65, kind))
    with (path := tmp_path / "huge.jpg").open("wb") as file:
        file.write(encoded(photo, "JPEG"))
        file.truncate(513 << 20)
    assert "limit of 512 MB" in refusal(path)


def nested(pdf, depth):
    """The page, shrunk by half inside each of `depth` forms."""
    for _ in range(depth):
        inner, outer, file = pypdfium2.PdfDocument(pdf), pypdfium2.PdfDocument.new(), io.BytesIO()
        form = inner.page_as_xobject(0, outer).as_pageobject()
        form.transform(pypdfium2.PdfMatrix().scale(0.5, 0.5))
        page = outer.new_page(*inner[0].get_size())
        page.insert_obj(form)
        page.gen_content()
        outer.save(file)
        pdf = file.getvalue()
    return pdf


def test_a_pdf_keeps_the_resolution_of_its_scan(photo):
    pdf = encoded(photo, "PDF", resolution=600)
    assert difference(read_image(pdf), photo) < 3
    assert difference(read_image(nested(pdf, 2))[-180:, :140], photo) < 4
    assert "limit of 12 levels of nesting" in refusal(nested(pdf, 13))


def test_a_locked_pdf_says_so(photo):
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >>\n/Root" % (b"1" * 64, b"2" * 64)
    assert "needs a password" in refusal(encoded(photo, "PDF").replace(b"/Root", lock))


@pytest.mark.parametrize("kind", ["PDF", "TIFF"])
def test_each_page_is_a_frame(kind, photo):
    data = pages([photo, 255 - photo], kind)
    with open_clip(data) as clip:
        first, second = clip
    assert (second.index, second.time) == (1, None)
    assert max(difference(first.pixels(), photo), difference(second.pixels(), 255 - photo)) < 3


def test_pdfs_can_be_read_from_many_threads(photo):
    data = pages([photo] * 3, "PDF")
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda _: list(read_pages(data))[2], range(16)))
    assert all(difference(image, photo) < 3 for image in results)


def test_a_jpeg_loads_no_other_decoder(photo, tmp_path):
    (path := tmp_path / "photo.jpg").write_bytes(encoded(photo, "JPEG"))
    code = "import sys, biover; biover.read_image(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code, path], text=True).split()
    assert {"av", "pypdfium2", "pillow_heif", "asn1crypto", "PIL"}.isdisjoint(modules)
