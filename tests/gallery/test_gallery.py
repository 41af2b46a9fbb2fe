import dataclasses
import re
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import biover
from biover.gallery import (
    ExpiredError,
    Gallery,
    GalleryError,
    IdExistsError,
    UnknownIdError,
    clean_id,
    entries,
    parse_expiry,
)
from tests.support.galleries import claim, ids, key_files, on_sqlite, sql, store, template_of
from tests.support.people import passport, snapshot
from tests.support.postgres import PASSWORD

BLANK = np.full((200, 200, 3), 128, np.uint8)


def test_a_reopened_gallery_gives_the_verdicts_of_the_system_that_made_it(location, default):
    strict = dataclasses.replace(default, name="strict", target_fmr=0.0005)
    with Gallery.open(location, strict, create=True) as gallery:
        assert gallery.enrol("ada", passport(0)).created
    with Gallery.open(location) as gallery:
        verdicts = [gallery.verify("ada", probe) for probe in (snapshot(0), snapshot(1), BLANK)]
        trail = [(event.action, event.id, event.outcome, event.target_fmr) for event in gallery.audit()]
    assert verdicts[0] == strict.verify(strict.enrol(passport(0)), snapshot(0))
    assert trail == [
        ("enrol", "ada", None, None),
        *(("verify", "ada", outcome, 0.0005) for outcome in ("match", "no_match", "inconclusive")),
    ]


def test_a_chosen_system_decides_if_its_fingerprint_fits(gallery, location, default, portraits, other):
    gallery.enrol("ada", portraits[0])
    with Gallery.open(location, dataclasses.replace(default, target_fmr=0.01)) as loose:
        assert loose.verify("ada", snapshot(0)).target_fmr == 0.01
    with pytest.raises(biover.TemplateError, match="biover gallery migrate"):
        Gallery.open(location, other)


def test_an_id_that_exists_needs_add_or_replace(gallery, default, portraits):
    first, second = (default.enrol(portrait) for portrait in portraits[:2])
    gallery.enrol("ada", portraits[0])
    with pytest.raises(IdExistsError, match="already enrolled"):
        gallery.enrol("ada", portraits[1])
    with pytest.raises(UnknownIdError):
        gallery.enrol("adda", portraits[1], existing="add")
    with pytest.raises(biover.InputError, match="not 'append'"):
        gallery.enrol("ada", portraits[1], existing="append")
    added = gallery.enrol("ada", portraits[1], existing="add", keep_portrait=False, force=True)
    assert (added.created, added.entry.photos, added.entry.portraits) == (False, 2, 1)
    assert template_of(gallery, "ada").to_bytes() == first.join(second).to_bytes()
    gallery.enrol("ada", portraits[1], existing="replace")
    assert template_of(gallery, "ada").to_bytes() == second.to_bytes()
    assert [event.action for event in gallery.audit("ada")] == ["enrol", "add", "replace"]


@on_sqlite
def test_a_strangers_photo_that_is_forced_under_an_id_draws_a_warning(gallery, portraits, caplog):
    assert gallery.enrol("ada", portraits[0], snapshot(0)).mismatched == ()
    assert "does not match" not in caplog.text
    assert gallery.enrol("ada", portraits[1], existing="add", force=True).mismatched == (0,)
    assert gallery.enrol("bob", portraits[1], snapshot(1), portraits[2], force=True).mismatched == (2,)
    assert re.findall(r"photo (\d) does not match", caplog.text) == ["1", "3"]


def test_nothing_is_made_until_an_enrolment_succeeds(gallery, location, tmp_path):
    with pytest.raises(biover.AcquisitionError):
        gallery.enrol("ada", BLANK)
    with pytest.raises(UnknownIdError):
        gallery.verify("ada", BLANK)
    with pytest.raises(GalleryError, match="there is no gallery"):
        Gallery.open(location)
    assert (gallery.entries(), list(gallery.audit()), gallery.get("ada")) == ([], [], None)
    assert (key_files(), list(tmp_path.iterdir())) == ([], [])


def test_ids_are_text_in_any_script(gallery):
    names = ["007", "7", "Zoë", "zoë", "李雷", "می\u200cدمید", "<b>x</b>", "a'; DROP TABLE--", "%", "../x"]
    store(gallery, *names)
    assert ids(gallery) == sorted(names)
    assert gallery.get(f" {unicodedata.normalize('NFD', 'Zoë')}\xa0\n").id == "Zoë"


@pytest.mark.parametrize("id", ["", " ", "a\nb", "a\0", "\x1b[2J", "a\u202eb", "\udcff", "x" * 257, 7])
def test_an_id_that_cannot_be_shown_safely_is_refused(id):
    with pytest.raises(biover.InputError, match=r"\bid\b") as refusal:
        clean_id(id)
    assert str(refusal.value).isprintable()


@given(st.text(st.sampled_from("aeE\u0301\u0327é \u2003\u200b\ufeff\xa0"), max_size=6))
def test_a_clean_id_stays_as_it_is(text):
    id = clean_id(f"{text}x{text}")
    assert clean_id(id) == id == clean_id(unicodedata.normalize("NFD", id))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2035-01-31", "2035-01-31T23:59:59+00:00"),
        ("20350131", "2035-01-31T23:59:59+00:00"),
        ("2035/02/01", "2035-02-01T23:59:59+00:00"),
        ("01.02.2035", "2035-02-01T23:59:59+00:00"),
        ("1 FEB 2035", "2035-02-01T23:59:59+00:00"),
        ("2035-01-31 18:00Z", "2035-01-31T18:00:00+00:00"),
        ("2035-01-31T18:00+01:00", "2035-01-31T17:00:00+00:00"),
        ("31/01/2035", "2035-01-31T23:59:59+00:00"),
        ("1/31/2035", "2035-01-31T23:59:59+00:00"),
        ("02/02/2035", "2035-02-02T23:59:59+00:00"),
    ],
)
def test_expiry_is_read_in_utc(text, moment):
    assert parse_expiry(text).isoformat(timespec="seconds") == moment


@pytest.mark.parametrize(
    "text", ["01/02/2035", "2035-01-31T18:00", "90", "2035111", "49340", "2035-02-30", "9999999999d", ""]
)
def test_an_ambiguous_expiry_is_refused(text):
    with pytest.raises(biover.InputError, match="2035-01-31"):
        parse_expiry(text)


def test_an_expired_enrolment_is_refused_and_purged(gallery, monkeypatch):
    store(gallery, "ada", expires="2d")
    store(gallery, "ada", existing="add")
    store(gallery, "bob", expires=date(2999, 1, 31))
    assert gallery.get("bob").as_dict()["expires"] == "2999-01-31T23:59:59+00:00"
    with pytest.raises(biover.InputError, match="has passed"):
        store(gallery, "eve", expires=datetime(2020, 1, 1, tzinfo=UTC))
    monkeypatch.setattr(entries, "now", lambda: datetime.now(UTC) + timedelta(days=3))
    with pytest.raises(ExpiredError, match="expired at"):
        gallery.verify("ada", BLANK)
    assert gallery.purge() == ["ada"]
    assert ids(gallery) == ["bob"]


def test_the_stored_portrait_is_given_only_when_asked_for(gallery, portraits):
    gallery.enrol("ada", portraits[0])
    gallery.enrol("bob", portraits[1], keep_portrait=False)
    stored = gallery.reference("ada", portrait=True).portrait
    assert np.abs(stored.face.image - portraits[0].face.image.astype(int)).mean() < 3
    assert gallery.reference("ada").portrait is gallery.reference("bob", portrait=True).portrait is None


def test_threads_share_a_gallery(gallery):
    def work(number):
        store(gallery, f"p{number}")
        store(gallery, "all", existing="add")
        claim(gallery, f"p{number}")

    store(gallery, "all")
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(24)))
    assert (len(ids(gallery)), gallery.get("all").photos, len(list(gallery.audit()))) == (25, 25, 73)


def test_long_lists_and_trails_are_whole(gallery, monkeypatch):
    monkeypatch.setattr("biover.gallery.records.PAGE", 3)
    store(gallery, *"abcdefg")
    gallery.rotate_key()
    assert ids(gallery) == list("abcdefg")
    assert [event.id for event in gallery.audit()] == [*"abcdefg", None]


def test_another_kind_of_file_is_left_as_it_is(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database\n" * 100)
    (tmp_path / "other.db").touch()
    sql(tmp_path / "other.db", "CREATE TABLE accounts (name TEXT)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, cause in [("notes.txt", "not a database"), ("other.db", "another program"), ("", "not a file")]:
        with pytest.raises(GalleryError, match=cause):
            Gallery.open(tmp_path / path, create=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://biover:wrong-{password}@/{rest}",
        "postgresql://biover@/{rest}&password=wrong-{password}",
        "postgresql://biover:wrong@{password}@/{rest}",
        "postgresql://biover:{password}@/missing_{rest}",
        "postgresql://biover:{password}/{rest}",
        "postgresql:/biover:{password}@/{rest}",
        "mysql://biover:{password}@/{rest}",
        "user=biover password={password}",
    ],
)
def test_a_database_password_is_never_shown(postgres, url, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(GalleryError) as failure:
        Gallery.open(url.format(password=PASSWORD, rest=postgres().partition("@/")[2]), create=True)
    assert "hunter2" not in str(failure.value)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_a_dropped_connection_is_made_again(gallery, location):
    store(gallery, "ada")
    others = "datname = current_database() AND pid != pg_backend_pid()"
    assert sql(location, f"SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE {others}")
    assert ids(gallery) == ["ada"]
    assert PASSWORD not in str(gallery.describe())
