import contextlib
import logging
import os
import random
import sqlite3
import stat
from pathlib import Path

import pytest

from benchmarks.writers import ready_made
from biover.gallery import Gallery, GalleryError, GalleryKeyError, UnknownIdError
from tests.support.galleries import claim, ids, key_files, on_sqlite, sql, store, template_of

SEALED = ("entries", "templates", "portraits")


def on_disk(location):
    # Closing any handle on a file drops this process's locks on it, which is harmless with no one else there.
    return b"".join(path.read_bytes() for path in Path(location).parent.iterdir())


def test_the_database_shows_no_id_template_or_portrait(gallery, location, default):
    enrolment = ready_made("Ada Lovelace", default.fingerprint)
    gallery.store("Ada Lovelace", enrolment)
    rows = [
        row for table in (*SEALED, "slots", "audit") for row in sql(location, f"SELECT * FROM biover_{table}")
    ]
    held = b"".join(cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row)
    assert len(held) > 40_000
    for secret in (
        b"Lovelace",
        enrolment.template.features.vectors.tobytes()[:16],
        enrolment.crops[0].jpeg[:16],
    ):
        assert secret not in held


@pytest.mark.parametrize(
    "columns",
    [
        ["templates.sealed"],
        ["entries.sealed", "templates.sealed"],
        ["slots.wrapped_key", "entries.sealed", "templates.sealed"],
    ],
)
def test_one_persons_rows_are_useless_under_anothers_id(gallery, location, columns):
    store(gallery, "ada", "eve")
    for table, column in (f"biover_{name}".split(".") for name in columns):
        sql(location, f"UPDATE {table} SET {column} = (SELECT {column} FROM {table} WHERE number = 2)")
    with pytest.raises(GalleryError, match="tampered"):
        template_of(gallery, "ada")
    gallery.erase("ada")
    assert ids(gallery) == ["eve"]


def test_the_stored_system_cannot_be_changed_without_the_key(gallery, location, default):
    store(gallery, "ada")
    sql(location, "UPDATE biover_system SET sealed = :plain", plain=default.to_bytes())
    with Gallery.open(location) as reopened, pytest.raises(GalleryError, match="tampered"):
        template_of(reopened, "ada")


@on_sqlite
def test_files_are_their_owners_alone_and_the_key_is_announced_once(gallery, location, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    mask = os.umask(0)
    try:
        store(gallery, "ada", "bob")
        gallery.backup(tmp_path / "copy.db")
    finally:
        os.umask(mask)
    files = [*Path(location).parent.iterdir(), tmp_path / "copy.db", *key_files()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in files] == [
        0o600
    ] * 6  # with the log, index and lock
    assert caplog.text.count(gallery.key_location) == 1


def test_a_missing_or_wrong_key_is_an_error_and_is_never_made_anew(gallery, location, monkeypatch):
    store(gallery, "ada")
    [path] = key_files()
    secret = path.read_text()
    for text, cause in [("ab" * 32, "wrong key"), ("secret", "64 hexadecimal digits")]:
        path.write_text(text)
        with pytest.raises(GalleryKeyError, match=cause):
            Gallery.open(location, create=True)
    path.unlink()
    with pytest.raises(GalleryKeyError, match=path.name):
        Gallery.open(location, create=True)
    monkeypatch.setenv("BIOVER_KEY", secret)
    with Gallery.open(location) as reopened:
        assert (ids(reopened), key_files()) == (["ada"], [])


def test_rotation_retires_the_old_key_and_is_noticed_by_others(gallery, location, monkeypatch):
    store(gallery, "ada", "bob")
    before, old = template_of(gallery, "ada").to_bytes(), Path(gallery.key_location)
    with Gallery.open(location) as another:
        another.rotate_key()
    store(gallery, "eve")
    monkeypatch.setenv("BIOVER_KEY", old.read_text())
    with pytest.raises(GalleryKeyError, match="wrong key"):
        Gallery.open(location)
    monkeypatch.delenv("BIOVER_KEY")
    old.unlink()
    with Gallery.open(location) as reopened:
        assert (ids(reopened), template_of(reopened, "ada").to_bytes()) == (["ada", "bob", "eve"], before)


def test_keys_in_the_environment_never_reach_the_disk(gallery, location, monkeypatch):
    monkeypatch.setenv("BIOVER_KEY", "01" * 32)
    store(gallery, "ada")
    with pytest.raises(GalleryKeyError, match="BIOVER_NEW_KEY"):
        gallery.rotate_key()
    monkeypatch.setenv("BIOVER_NEW_KEY", "02" * 32)
    gallery.rotate_key()
    with pytest.raises(GalleryError, match="already uses"):
        gallery.rotate_key()
    monkeypatch.setenv("BIOVER_KEY", os.environ["BIOVER_NEW_KEY"])
    monkeypatch.delenv("BIOVER_NEW_KEY")
    with Gallery.open(location) as reopened:
        assert (ids(reopened), reopened.key_location, key_files()) == (["ada"], "BIOVER_KEY", [])


def test_a_failed_rotation_changes_nothing(gallery, location):
    store(gallery, "ada", "bob")
    before = key_files()
    sql(location, "UPDATE biover_system SET sealed = :junk", junk=b"junk")
    with pytest.raises(GalleryError, match="damaged"):
        gallery.rotate_key()
    assert (ids(gallery), key_files()) == (["ada", "bob"], before)


def test_erasure_unlinks_the_audit_trail_for_good(gallery, location):
    store(gallery, "bob", "ada")
    claim(gallery, "ada")
    with pytest.raises(UnknownIdError, match="eve"):
        gallery.erase("ada", "bob", "eve")
    assert gallery.erase("ada", "ada") == ["ada"]
    store(gallery, "ada")
    trail = [(event.action, event.id) for event in gallery.audit()]
    assert trail == [("enrol", "bob"), ("enrol", None), ("verify", None), ("erase", None), ("enrol", "ada")]
    assert [sql(location, f"SELECT count(*) FROM biover_{table}")[0][0] for table in SEALED] == [2, 2, 2]


def test_someone_erased_during_a_verification_gets_no_verdict(gallery):
    store(gallery, "ada")
    reference = gallery.reference("ada")
    gallery.erase("ada")
    store(gallery, "ada")  # somebody else, who must not inherit the verdict
    with pytest.raises(UnknownIdError):
        gallery.record(reference, reference.system.refuse(""))
    assert [event.action for event in gallery.audit()] == ["enrol", "erase", "enrol"]


@on_sqlite
def test_erasure_leaves_nothing_in_the_file_its_free_pages_or_its_log(gallery, location):
    names = [f"person-{number}" for number in range(300)]
    store(gallery, *names)
    queries = ["tag FROM biover_slots", "wrapped_key FROM biover_slots"]
    queries += [f"sealed FROM biover_{table}" for table in SEALED]
    traces = [
        (number, data) for query in queries for number, data in sql(location, f"SELECT number, {query}")
    ]
    doomed = random.Random(0).sample(range(300), 240)
    for start in range(0, 240, 20):
        gallery.erase(*(names[index] for index in doomed[start : start + 20]))
    left = on_disk(location)
    windows = {left[start : start + 8] for start in range(0, len(left), 8)}

    def remains(data):
        return any(data[start : start + 8] in windows for start in range(len(data) - 7))

    assert {number - 1 for number, data in traces if remains(data)} == set(range(300)) - set(doomed)
    assert b"person-" not in left


@on_sqlite
def test_erasure_says_so_if_a_reader_keeps_the_log(gallery, location, monkeypatch):
    monkeypatch.setattr("biover.gallery.sqlite.LOCK_TIMEOUT", 0.1)
    store(gallery, "ada")
    with contextlib.closing(sqlite3.connect(location)) as reader:
        reader.executescript("BEGIN; SELECT * FROM biover_slots")
        with pytest.raises(GalleryError, match="gallery purge"):
            gallery.erase("ada")
    gallery.purge()
    assert (ids(gallery), Path(f"{location}-wal").stat().st_size) == ([], 0)
