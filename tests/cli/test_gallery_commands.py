"""The commands, and bulk enrolment."""

import json
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import biover
from biover.gallery import Gallery, entries
from biover.gallery.bulk import enrol_all
from tests.support.galleries import ids, key_files, on_sqlite, template_of
from tests.support.people import passport, snapshot


@pytest.fixture(autouse=True)
def photos(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pictures = {f"p{person}": passport(person) for person in range(3)}
    pictures |= {"door": snapshot(0), "wall": np.full((99, 99, 3), 128, np.uint8)}
    for name, picture in pictures.items():
        PIL.Image.fromarray(picture).save(f"{name}.jpg", quality=92)


@pytest.fixture
def shell(cli, monkeypatch, default):
    """Runs a command line with the networks already loaded, checks its status, and returns its output."""
    load = biover.load
    monkeypatch.setattr(biover, "load", lambda name: default if name == "default" else load(name))
    monkeypatch.setattr("biover.gallery.systems.load", lambda *saved: load(*saved) if saved else default)

    def command(line, status=0):
        done = cli(*line.split())
        assert done.returncode == status, done.stdout + done.stderr
        return json.loads(done.stdout) if "--json" in line else done.stdout + done.stderr

    return command


def listed(text):
    Path("list.csv").write_text(text)
    return "list.csv"


def test_the_installed_command_enrols_and_verifies(run):
    enrolled = run("enrol", "Zoë 007", "p0.jpg")
    assert (enrolled.returncode, enrolled.stderr.count(str(key_files()[0]))) == (0, 1)
    assert "eye distance" in enrolled.stdout
    verified = run("verify", "Zoë 007", "door.jpg")
    assert (verified.returncode, verified.stdout[:6], verified.stderr) == (0, "match:", "")


def test_a_gallery_from_first_enrolment_to_erasure(shell, location, other_yaml, monkeypatch):
    monkeypatch.setenv("BIOVER_GALLERY", location)
    enrolled = shell("enrol 007 p0.jpg --expires 2999-01-31 --json")
    assert (enrolled["outcome"], enrolled["id"], enrolled["expires"][:10]) == (
        "enrolled",
        "007",
        "2999-01-31",
    )
    assert "--replace" in shell("enrol 007 p0.jpg", 2)
    assert shell("verify 007 door.jpg -c default --json") == shell("compare p0.jpg door.jpg --json")
    assert shell("verify 007 p1.jpg -c default --fmr 1% --json", 1)["target_fmr"] == 0.01
    assert "gallery migrate" in shell(f"verify 007 door.jpg -c {other_yaml}", 2)
    assert shell("verify 7 door.jpg --json", 2)["outcome"] == "error"
    assert shell("gallery list").splitlines()[1].split()[-3:] == ["1", "1", "007"]
    assert shell("gallery backup copy.db --json")["key"] == shell("gallery rotate-key --json")["old_key"]
    shell(f"gallery migrate --config {other_yaml}")
    assert shell("gallery info --json")["system"] == "other"
    assert "--yes" in shell("gallery erase 007", 2)
    assert shell("gallery purge --yes --json") == {"erased": []}
    assert shell("gallery erase 007 --yes --json") == {"erased": ["007"]}
    events = [(event["action"], event["id"]) for event in shell("gallery audit --json")["events"]]
    assert events == [
        (name, None) for name in ("enrol", "verify", "verify", "verify", "rotate-key", "migrate", "erase")
    ]
    assert [entry["id"] for entry in shell("gallery list -g copy.db --json")["subjects"]] == ["007"]


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("enrol ada wall.jpg", 3, "no face"),
        ("enrol ada p0.jpg wall.jpg", 3, "wall.jpg"),
        ("enrol ada p0.jpg gone.jpg", 2, "gone.jpg"),
        ("enrol ada p0.jpg --add", 2, "leave out --add"),
        ("enrol ada p0.jpg --add --replace", 2, "give one"),
        ("enrol ada p0.jpg --expires 2020-01-01", 2, "has passed"),
        ("enrol p0.jpg door.jpg", 2, "give the person's id first"),
        ("verify p0.jpg door.jpg", 2, "biover compare"),
        ("verify ada door.jpg --evidence why.pdf", 2, "a .png or .jpg"),
        ("verify ada door.jpg", 2, "no gallery"),
        ("gallery list", 2, "no gallery"),
        ("gallery backup copy.db", 2, "no gallery"),
        ("gallery rotate-key", 2, "no gallery"),
        ("gallery import gone.csv", 2, "gone.csv"),
    ],
)
def test_a_failed_first_command_writes_nothing(shell, line, status, words):
    assert words in shell(f"{line} -g new/gallery.db", status)
    assert (key_files(), {path.suffix for path in Path().iterdir()}) == ([], {".jpg"})


def test_a_photo_may_be_enrolled_under_its_own_name(shell):
    shell("enrol p0.jpg p0.jpg")
    assert shell("verify p0.jpg door.jpg").startswith("match")


def test_evidence_never_shows_an_earlier_verdict_or_one_that_was_not_recorded(shell, monkeypatch):
    def full_disk(*_):
        raise biover.GalleryError("the disk is full")

    shell("enrol ada p0.jpg")
    assert "wrote  why.png" in shell("verify ada door.jpg --evidence why.png")
    matched = Path("why.png").read_bytes()
    shell("compare wall.jpg door.jpg --evidence why.png", 3)
    assert Path("why.png").read_bytes() != matched
    monkeypatch.setattr(Gallery, "record", full_disk)
    shell("verify ada door.jpg --evidence new.png", 2)
    assert not Path("new.png").exists()


def test_import_refuses_two_people_under_one_id_unless_forced(shell):
    listed("path,subject\np0.jpg,ada\ndoor.jpg,ada\np1.jpg,bob\np2.jpg,bob\n")
    assert {one["code"] for one in shell("gallery import list.csv --json", 2)["failures"]} == {
        "different_person"
    }
    assert re.findall("warning: (.*?):", shell("gallery import list.csv --force")) == ["p2.jpg (bob)"]
    listed("path,subject\np1.jpg,ada\n")
    warnings = shell("gallery import list.csv --add --force --json")["warnings"]
    assert [one["path"] for one in warnings] == ["p1.jpg"]


@on_sqlite
def test_import_does_not_count_an_expired_person_as_enrolled(gallery, monkeypatch):
    source = listed("path,subject\np0.jpg,ada\n")
    enrol_all(gallery, source, expires="1d")
    monkeypatch.setattr(entries, "now", lambda: datetime.now(UTC) + timedelta(days=2))
    report = enrol_all(gallery, source)
    assert (report.skipped, [failure.code for failure in report.failures]) == (0, ["expired"])


def test_import_lists_the_files_that_failed(shell):
    listed("path,subject\np0.jpg,ada\nwall.jpg,bob\np1.jpg,bob\ngone.jpg,eve\n")
    report = shell("gallery import list.csv --no-portrait --json", 2)
    assert [(failure["id"], failure["path"]) for failure in report["failures"]] == [
        ("eve", "gone.jpg"),
        ("bob", "wall.jpg"),
    ]
    listed("path,subject\np0.jpg,ada\np1.jpg,bob\n")
    assert shell("gallery import list.csv") == "1 enrolled, 1 already there, 0 failed.\n"
    assert [entry["portraits"] for entry in shell("gallery list --json")["subjects"]] == [0, 1]


def test_an_import_resumes_and_never_passes_over_other_photos(gallery, default):
    gallery.enrol("01", "p0.jpg")
    gallery.enrol("1", "door.jpg")
    source = listed("path,subject\np0.jpg,01\np1.jpg,1\np2.jpg,001\np2.jpg,001\n")
    report = enrol_all(gallery, source)
    assert (report.enrolled, report.skipped, [failure.id for failure in report.failures]) == (1, 1, ["1"])
    assert template_of(gallery, "001").to_bytes() == default.enrol("p2.jpg").to_bytes()
    for existing, photos in [("add", 2), ("replace", 1)]:
        assert [enrol_all(gallery, source, existing=existing, force=True).enrolled for _ in range(2)] == [
            1,
            0,
        ]
        assert gallery.get("1").photos == photos


@on_sqlite
def test_a_list_may_state_roles_expiry_and_eyes(gallery, default):
    source = listed(
        "path;subject;role;expires;left_eye_x;left_eye_y;right_eye_x;right_eye_y\n"
        "p0.jpg;ada;reference;2999-01-31;160;240;260;240\n"
        "p1.jpg;ada;probe\n"
        "p2.jpg;eve;reference;01/02/2999\n"
    )
    assert ["expiry" in failure.reason for failure in enrol_all(gallery, source).failures] == [True]
    assert [(entry.id, entry.expires.year) for entry in gallery.entries()] == [("ada", 2999)]
    wanted = default.enrol("p0.jpg", eyes=[[160, 240], [260, 240]])
    assert template_of(gallery, "ada").to_bytes() == wanted.to_bytes()
    with pytest.raises(biover.InputError, match="'date_of_expiry'; name it expires"):
        enrol_all(gallery, listed("path,subject,Date of expiry\np1.jpg,bob,2999-01-31\n"))


@on_sqlite
def test_a_folder_names_people_by_file_or_subfolder(gallery):
    Path("people/J. Doe").mkdir(parents=True)
    for old, new in [("p0", "J. Doe/a.jpg"), ("door", "J. Doe/b.jpg"), ("p1", "Zoe\u0308.JPG")]:
        Path(f"{old}.jpg").rename(f"people/{new}")
    for clutter in (".DS_Store", "J. Doe/Thumbs.db"):
        Path("people", clutter).touch()
    assert enrol_all(gallery, "people").failures == []
    assert [(entry.id, entry.photos) for entry in gallery.entries()] == [("J. Doe", 2), ("Zoë", 1)]


def test_a_cluster_enrols_as_one_process_does(shell, default):
    from distributed import LocalCluster

    listed("path,subject\np0.jpg,ada\nwall.jpg,bob\np1.jpg,eve\n")
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        report = shell(f"gallery import list.csv --scheduler {cluster.scheduler_address} --json", 2)
    assert [failure["path"] for failure in report["failures"]] == ["wall.jpg"]
    with Gallery.open() as gallery:
        assert ids(gallery) == ["ada", "eve"]
        assert template_of(gallery, "eve").to_bytes() == default.enrol("p1.jpg").to_bytes()
