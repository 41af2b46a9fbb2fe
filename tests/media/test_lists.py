import csv
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from biover import InputError
from biover.media.lists import csv_cells, read_samples

CLEAN = "path,subject,yaw\nin/a.jpg,007,-12.5\nin/b.jpg,Zoë,\n"
SAVED = {
    "semicolons": CLEAN.replace(",", ";").replace("12.5", "12,5").encode(),
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "bare cr": CLEAN.replace("\n", "\r").encode(),
    "unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "letter case": CLEAN.replace("path,subject,yaw", "Path, SUBJECT ,Yaw").encode(),
    "empty rows": ("\n,,\n" + CLEAN.replace("\n", "\n,,\n\n")).encode(),
    "empty columns": CLEAN.replace("\n", ",,\n").encode(),
    "title": f"sep=,\nDoor trial; each subject, one path\n{CLEAN}".encode(),
    "windows paths": CLEAN.replace("in/", ".\\in\\").encode(),
    "kept zeros": CLEAN.replace("007", '="007"').encode(),
    "padded with nulls": CLEAN.replace("007", "007\0\0").encode(),
    "short row": CLEAN.replace("Zoë,", "Zoë").encode(),
    "header again": (CLEAN + "path,subject,yaw\n").encode(),
    "decomposed": unicodedata.normalize("NFD", CLEAN).encode(),
    "typographic": CLEAN.replace("-12.5", "\N{MINUS SIGN}12.5°").encode(),
}


def read(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_samples(tmp_path / "list.csv")


@pytest.mark.parametrize("form", SAVED)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, form):
    rows = [
        (row.path, row.subject, list(row.labels), row.number("yaw")) for row in read(tmp_path, SAVED[form])
    ]
    assert rows == [
        (tmp_path / "in/a.jpg", "007", ["yaw"], -12.5),
        (tmp_path / "in/b.jpg", "Zoë", ["yaw"], None),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.encode("cp1252"), "save it from the spreadsheet as CSV UTF-8"),
        ("", "no column 'path' or 'subject'"),
        ("path,name\na.jpg,1\n", "no column 'subject'"),
        ("path,subject\n", "no rows"),
        ("path,subject,Subject\na,1,2\n", "'subject' is there twice"),
        ("Title\npath,subject\n\na.jpg,\n", "line 4: the subject is empty"),
        ("path,subject\nSmith, J.jpg,1\n", "line 2: more cells than the header"),
        ('path,subject,note\na.jpg,1,"tall\nb.jpg,2,\n', "line 2: .* stray quote"),
        ("path,subject\nC:\\faces\\a.jpg,1\n", "line 2: .* Windows drive C:"),
        ("path,subject\na\0.jpg,1\n", "line 2: the path holds"),
        ("path,subject,left_eye_x\na.jpg,1,30\n", "line 2: landmarks need all of"),
        ("path,subject,yaw\na.jpg,1,left\n", "line 2: yaw is 'left'"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)[0].number("yaw")


def test_a_folder_is_not_taken_for_a_list(tmp_path):
    with pytest.raises(InputError, match="is a folder; give a CSV list"):
        read_samples(tmp_path)


def test_eye_columns_become_landmarks(tmp_path):
    header = "path;subject;Left eye X;left_eye_y;right_eye_x;right_eye_y\n"
    given, absent = read(tmp_path, header + "a;1;10,5;20;40;21\nb;1;;;;\n")
    np.testing.assert_equal(given.landmarks, [[10.5, 20], [40, 21], *[[np.nan] * 2] * 3])
    assert (given.labels, absent.landmarks) == ({}, None)


@given(st.text("=+-@',;\"a1. ", min_size=1, max_size=8).filter(lambda text: text == text.strip()))
def test_what_is_written_reads_back_and_is_no_formula(tmp_path_factory, text):
    line = csv_cells(["a.jpg", text])
    assert read(tmp_path_factory.mktemp("list"), f"path,subject\n{line}\n")[0].subject == text
    cell = next(csv.reader([line]))[1]
    assert cell[0] not in "=+-@" or float(cell) == float(text)
