"""What recorders and scanners really write."""

import io
import struct
from fractions import Fraction

import av
import cv2
import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from biover import InputError, read_image
from biover.media import open_clip
from tests.support.clips import write_clip
from tests.support.documents import dg2, encoded, iso_19794, pages, pdf_of, tlv
from tests.support.people import passport, snapshot
from tests.support.scenes import scene


@pytest.fixture(scope="module")
def template(default):
    return default.enrol(passport(0))


def stored_as(size, shown, person=0):
    frame = scene(shown, [(person, shown[0] // 2, shown[1] // 2, 90)])
    return cv2.resize(frame, size, interpolation=cv2.INTER_AREA)


def frames_of(source):
    with open_clip(source) as clip:
        return [(frame.width, frame.height) for frame in clip], clip.lost


@pytest.mark.parametrize("kind", ["TIFF", "PNG", "JPEG", "BMP"])
@pytest.mark.parametrize(("dpi", "size"), [((204, 102), (420, 270)), ((100, 200), (210, 540))])
def test_unequal_resolutions_give_square_pixels(kind, dpi, size):
    image = read_image(encoded(cv2.resize(passport(0), size, interpolation=cv2.INTER_AREA), kind, dpi=dpi))
    assert image.shape[:2] == pytest.approx((540, 420), abs=1)


@pytest.mark.parametrize("dpi", [(300, 299), (300, 1), (0, 300)])
def test_resolutions_that_are_nearly_equal_or_past_belief_change_nothing(dpi):
    assert read_image(encoded(passport(0), "TIFF", dpi=dpi)).shape == passport(0).shape


def test_a_pdf_is_drawn_at_its_scans_finer_resolution():
    squeezed = cv2.resize(passport(0), (420, 270), interpolation=cv2.INTER_AREA)
    assert read_image(encoded(squeezed, "PDF", dpi=(200, 100))).shape[:2] == pytest.approx((540, 420), abs=1)


@pytest.mark.parametrize("kind", ["still", "clip"])
@pytest.mark.parametrize(
    ("size", "shown"),
    [
        ((960, 1080), (1920, 1080)),
        ((704, 288), (768, 576)),
        ((640, 720), (1280, 720)),
        ((352, 576), (768, 576)),
    ],
)
def test_a_recorders_squeezed_size_is_restored(default, template, tmp_path, kind, size, shown):
    frame = stored_as(size, shown)
    probe = frame if kind == "still" else write_clip(tmp_path / "door.mp4", [frame] * 6, fps=10)
    verdict = default.verify(template, probe, region=(size[0] / 4, size[1] / 4, size[0] / 2, size[1] / 2))
    assert (verdict.code, verdict.people) == ("match", 1)
    assert verdict.framing.stretch == pytest.approx(shown[0] / shown[1] * size[1] / size[0], abs=0.01)
    assert verdict.box.contains(size[0] / 2, size[1] / 2)


@pytest.mark.parametrize("size", [(960, 1080), (704, 288), (1440, 1080), (360, 480)])
@pytest.mark.parametrize("person", [0, 1])
def test_a_true_picture_of_such_a_size_is_left_alone_whoever_it_shows(default, template, size, person):
    verdict = default.verify(template, stored_as(size, size, person))
    assert (verdict.framing, bool(verdict)) == (biover.Framing(), person == 0)


@given(turns=st.integers(0, 3), squeeze=st.sampled_from([0.5, 1, 2]), clip=st.booleans())
def test_a_given_aspect_and_turn_are_applied_and_reported(default, template, turns, squeeze, clip):
    turned = np.rot90(scene((320, 240), [(0, 160, 120, 80)]), turns)
    stored = cv2.resize(
        turned, None, fx=min(squeeze, 1), fy=min(1 / squeeze, 1), interpolation=cv2.INTER_AREA
    )
    aspect = f"{turned.shape[1]}:{turned.shape[0]}"
    verdict = default.verify(template, [stored] * 3 if clip else stored, aspect=aspect, rotate=90 * turns)
    assert (verdict.code, verdict.framing) == ("match", biover.Framing(1 / squeeze, 90 * turns))
    assert verdict.box.contains(160, 120)


@pytest.mark.parametrize("options", [{"aspect": "wide"}, {"aspect": "16:0"}, {"aspect": 100}, {"rotate": 45}])
def test_a_senseless_correction_is_refused(default, template, options):
    with pytest.raises(InputError, match=r"aspect|rotate"):
        default.verify(template, snapshot(0), **options)


def test_the_command_says_what_it_applied(cli, desk):
    PIL.Image.fromarray(np.rot90(snapshot(0)[:, ::2])).save("odd.png")
    done = cli("compare", "passport.jpg", "odd.png", "--aspect", "360:280", "--rotate", "90")
    assert (done.returncode, "made 2 times higher, turned 90 degrees clockwise" in done.stdout) == (0, True)


def test_an_aspect_that_changes_within_a_stream_is_followed(tmp_path):
    frames = [scene((160, 120), [])] * 12
    parts = [
        write_clip(tmp_path / f"{n}.ts", frames, aspect=aspect).read_bytes()
        for n, aspect in enumerate((1, 2))
    ]
    sizes, lost = frames_of(b"".join(parts))
    assert (sizes, lost) == ([(160, 120)] * 12 + [(320, 120)] * 12, 0)


@pytest.mark.parametrize("count", [3, 11, 40])
def test_whole_ts_files_joined_end_to_end_lose_nothing(tmp_path, count):
    part = write_clip(
        tmp_path / "part.ts", [scene((160, 120), [(0, 40 + n, 60, 50)]) for n in range(count)], fps=10
    )
    assert frames_of(part.read_bytes() * 2) == ([(160, 120)] * 2 * count, 0)


@given(gap=st.sampled_from([b"", b"\r\n", b"\n", bytes(7), b"\xff" * 3, bytes(512)]), count=st.integers(3, 8))
def test_motion_jpeg_with_anything_between_its_frames_is_a_clip(gap, count):
    assert frames_of((encoded(snapshot(0), "JPEG") + gap) * count) == ([(280, 360)] * count, 0)


def test_a_camera_cards_hxvs_file_is_read(tmp_path):
    raw = write_clip(tmp_path / "raw.h264", [snapshot(0)] * 12, options={"bf": "0"})
    with av.open(raw) as file:
        packets = [(bytes(packet), packet.is_keyframe) for packet in file.demux() if packet.size]
    chunks = [
        b"HXVF" + struct.pack("<3I", len(data), 40 * n, 2 - key) + data
        for n, (data, key) in enumerate(packets)
    ]
    assert frames_of(b"HXVS" + struct.pack("<3I", 280, 360, 0) + b"".join(chunks)) == ([(280, 360)] * 12, 0)


def test_a_streaming_servers_flv_is_read(tmp_path):
    data = bytearray(write_clip(tmp_path / "live.flv", [snapshot(0)] * 6).read_bytes())
    data[49:59] = b"NGINX RTMP"  # where FFmpeg looks, to call it live_flv
    with av.open(io.BytesIO(data)) as file:
        assert file.format.name == "live_flv"
    assert len(frames_of(bytes(data))[0]) == 6


@pytest.mark.parametrize("pixel_format", ["yuv444p", "yuv444p10le"])
@pytest.mark.parametrize(("matrix", "rgb"), [(8, (170, 100, 70)), (10, (176, 93, 90))])
def test_rare_colour_matrices_are_read(tmp_path, pixel_format, matrix, rgb):
    with av.open(path := tmp_path / "rare.mkv", "w") as file:
        stream = file.add_stream("ffv1", rate=25, width=64, height=48, pix_fmt=pixel_format)
        stream.codec_context.colorspace, stream.codec_context.color_range = matrix, 2
        levels = (110, 118, 178) if matrix == 8 else (115, 115, 170)
        frame = av.VideoFrame.from_ndarray(
            np.full((3, 48, 64), np.reshape(levels, (3, 1, 1)), np.uint8), "yuv444p"
        )
        frame = frame.reformat(format=pixel_format)
        frame.pts, frame.time_base, frame.colorspace, frame.color_range = 0, Fraction(1, 25), matrix, 2
        file.mux(stream.encode(frame) + stream.encode())
    with open_clip(path) as clip:
        assert next(iter(clip)).pixels()[20, 20].tolist() == pytest.approx(rgb, abs=3)


def test_a_photo_in_a_form_field_is_drawn(default):
    jpeg = encoded(passport(0), "JPEG")
    document = pdf_of(
        b"<</Type/Catalog/Pages 2 0 R/AcroForm<</Fields[4 0 R]>>>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Annots[4 0 R]>>",
        b"<</Type/Annot/Subtype/Widget/FT/Btn/Ff 65536/T(photo)/F 4/Rect[400 650 499 778]/AP<</N 5 0 R>>>>",
        (b"/Subtype/Form/BBox[0 0 1 1]/Resources<</XObject<</I 6 0 R>>>>", b"/I Do"),
        (
            b"/Subtype/Image/Width 420/Height 540/ColorSpace/DeviceRGB/BitsPerComponent 8/Filter/DCTDecode",
            jpeg,
        ),
    )
    assert default.compare(document, snapshot(0))


def test_the_older_record_is_read_under_the_newer_tag():
    record = iso_19794(jpeg := encoded(passport(0), "JPEG"))
    assert np.array_equal(read_image(dg2(tlv("7F2E", record[record.index(b"FAC") :]))), read_image(jpeg))


def test_several_portraits_of_one_person_are_no_ambiguity(default):
    sheet = np.tile(passport(0), (2, 3, 1))
    visa = cv2.resize(snapshot(0), (420, 540))
    for document in sheet, pages([passport(0), visa], "PDF"):
        assert default.compare(document, snapshot(0))
    sheet[:540, :420] = passport(1)
    assert default.compare(sheet, snapshot(0)).verdict.code == "ambiguous_reference"


def test_a_pillow_image_and_an_open_file_give_the_score_that_the_path_does(default, desk):
    expected = default.compare("passport.jpg", "door.jpg").verdict.score
    with (desk / "passport.jpg").open("rb") as photo, (desk / "door.jpg").open("rb") as probe:
        assert default.compare(photo, probe).verdict.score == expected
        assert not photo.closed
    with PIL.Image.open("passport.jpg") as photo, PIL.Image.open("door.jpg") as probe:
        assert default.compare(photo, probe).verdict.score == pytest.approx(expected, abs=0.01)
    with (desk / "door.jpg").open() as text, pytest.raises(InputError, match="binary mode"):
        read_image(text)


def test_a_pillow_image_is_turned_as_its_exif_says():
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    assert read_image(PIL.Image.open(io.BytesIO(encoded(passport(0), "JPEG", exif=exif)))).shape == (
        420,
        540,
        3,
    )
