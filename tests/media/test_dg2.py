import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biover import InputError, read_image
from tests.support.documents import dg2, encoded, iso_19794, iso_39794, tlv
from tests.support.people import passport, snapshot

PICTURE = np.random.default_rng(0).integers(0, 256, (24, 16, 3), np.uint8)
FILES = [encoded(PICTURE, "JPEG"), encoded(PICTURE, "JPEG2000"), encoded(PICTURE, "JPEG2000", no_jp2=True)]
OTHER = encoded(255 - PICTURE, "JPEG")
files = st.sampled_from(FILES)
unknown = st.builds(tlv, st.sampled_from(["85", "A7", "5F55", "7F33", "BF8101"]), st.binary(max_size=200))


@given(files, st.integers(0, 40), st.integers(0, 8), st.sampled_from([b"", bytes(9), b"\x90\0"]))
def test_iso_19794_with_its_quirks(file, points, short, padding):
    chip = dg2(iso_19794(file, points=points, short=short)) + padding
    assert np.array_equal(read_image(chip), read_image(file))


@given(files, st.lists(unknown, max_size=3).map(b"".join))
def test_iso_39794_with_unknown_tags(file, extra):
    assert np.array_equal(read_image(dg2(iso_39794(file, extra))), read_image(file))


@pytest.mark.parametrize("file", FILES, ids=["jpeg", "jp2", "codestream"])
def test_the_first_of_several_images_is_read(file):
    for chip in dg2(iso_19794(file, OTHER)), dg2(iso_39794(file), iso_19794(OTHER)):
        assert np.array_equal(read_image(chip), read_image(file))


@pytest.mark.parametrize("start", [b"\x7f\x61", b"FAC\0"])
def test_the_outer_tags_may_be_missing(start):
    chip = dg2(iso_19794(FILES[1]))
    assert np.array_equal(read_image(chip[chip.index(start) :]), PICTURE)


@given(st.sampled_from([iso_19794, iso_39794]), st.integers(1, 1000))
def test_a_file_cut_short_is_refused(record, length):
    with pytest.raises(InputError):
        read_image(dg2(record(FILES[1]))[:length])


@given(st.sampled_from([iso_19794, iso_39794]), st.integers(0, 70), st.integers(0, 255))
def test_a_damaged_wrapper_never_gives_another_picture(record, place, byte):
    chip = bytearray(dg2(record(FILES[1])))
    chip[place] = byte
    try:
        image = read_image(chip)
    except InputError:
        return
    assert np.array_equal(image, PICTURE)


@pytest.mark.parametrize(
    ("chip", "cause"),
    [
        (dg2(), "holds no face image"),
        (dg2(tlv("5F2E", b"FIR\0" + bytes(60))), "not of a face"),
        (dg2(iso_39794(dg2(iso_39794(OTHER)))), "neither JPEG nor JPEG 2000"),
        (dg2(iso_39794(OTHER, tlv("85") * 65)), "more than 64 elements"),
        (dg2(iso_39794(OTHER)) + bytes(4 << 20), "limit of 4 MB"),
    ],
    ids=range(5),
)
def test_refusals_name_the_cause(chip, cause):
    with pytest.raises(InputError, match=cause):
        read_image(chip)


def test_a_chip_file_is_a_reference_and_a_probe(default):
    chip = dg2(iso_39794(encoded(passport(0), "JPEG2000", quality_layers=[40])))
    assert default.verify(default.enrol(chip), snapshot(0)).outcome == "match"
    assert default.verify(default.enrol(snapshot(0)), chip).outcome == "match"


@pytest.mark.parametrize("name", ["bsi-19794-5.bin", "icao-39794-5-mandatory.bin"])
def test_specimens(name, data, default):
    assert read_image(data / "dg2" / name).shape == (531, 413, 3)
    assert default.portrait(data / "dg2" / name).checks[0].passed
