"""Migrations, backups, and writers that die or compete."""

import contextlib
import dataclasses
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import biover
from benchmarks import writers
from biover.gallery import Gallery, GalleryError, schema
from tests.support.galleries import ids, key_files, on_sqlite, sql, store, template_of
from tests.support.people import passport, snapshot


def interfere(monkeypatch, at, action):
    """Do something just before the `at`th enrolment from now."""
    enrol, calls = biover.System.enrol, iter(range(1, 100))

    def hooked(*arguments):
        if next(calls) == at:
            action()
        return enrol(*arguments)

    monkeypatch.setattr(biover.System, "enrol", hooked)


def raising(error):
    def action():
        raise error

    return action


@pytest.fixture
def pair(gallery, portraits):
    gallery.enrol("ada", portraits[0])
    gallery.enrol("bob", portraits[1])
    return gallery


def test_migration_enrols_everyone_again_and_is_noticed_by_others(pair, location, other):
    with Gallery.open(location) as running, Gallery.open(location) as migrating:
        assert running.verify("ada", snapshot(0))
        migrating.migrate(other)
        verdict = running.verify("ada", snapshot(0))
    assert verdict.fingerprint == other.fingerprint
    assert verdict.score == pytest.approx(other.verify(other.enrol(passport(0)), snapshot(0)).score, abs=0.05)
    assert sql(location, "SELECT fingerprint FROM biover_templates") == [(other.fingerprint,)] * 2
    with pytest.raises(biover.TemplateError, match="leave out --config"):
        pair.verify("ada", snapshot(0))  # it was opened with the old system


@pytest.mark.parametrize("error", [biover.AcquisitionError("too dark"), biover.PluginError("too dark")])
def test_a_failed_migration_changes_nothing(pair, location, other, monkeypatch, error):
    before = sql(location, "SELECT * FROM biover_templates ORDER BY number")
    interfere(monkeypatch, 2, raising(error))
    with pytest.raises(biover.BioverError, match="too dark"):
        pair.migrate(other)
    assert sql(location, "SELECT * FROM biover_templates ORDER BY number") == before
    assert pair.describe()["system"] == "default"


def test_an_interrupted_migration_changes_nothing_and_resumes(pair, other, default, monkeypatch):
    interfere(monkeypatch, 2, raising(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        pair.migrate(other)
    assert template_of(pair, "ada").fingerprint == default.fingerprint
    interfere(monkeypatch, 2, raising(AssertionError("ada was enrolled twice")))
    pair.migrate(other)
    assert [template_of(pair, id).system for id in ids(pair)] == ["other", "other"]


def test_migration_takes_in_what_others_write_meanwhile(pair, location, other, portraits, monkeypatch):
    def write():
        pair.enrol("ada", portraits[2], existing="replace")  # already moved
        pair.enrol("bob", portraits[0], existing="replace")  # being moved
        pair.enrol("eve", portraits[1])

    interfere(monkeypatch, 2, write)
    with Gallery.open(location) as migrating:
        migrating.migrate(other)
        for id, person in [("ada", 2), ("bob", 0), ("eve", 1)]:
            assert migrating.verify(id, passport(person)).score > 0.9


def test_only_a_new_fingerprint_needs_portraits(gallery, location, default, other, portraits):
    gallery.enrol("ada", portraits[0], keep_portrait=False)
    with pytest.raises(GalleryError, match="no portrait is stored for 'ada'"):
        gallery.migrate(other)
    with Gallery.open(location) as running:
        assert running.system.target_fmr == default.target_fmr
        gallery.migrate(dataclasses.replace(default, target_fmr=0.0002))
        assert running.system.target_fmr == 0.0002


@on_sqlite
def test_a_portrait_that_the_detector_misses_migrates_by_its_stored_eyes(pair, other, monkeypatch):
    monkeypatch.setattr("biover.verification.pipeline.Pipeline.detect", lambda *_, **__: [])
    pair.migrate(other)
    monkeypatch.undo()
    assert pair.verify("ada", passport(0)).score > 0.9


def test_a_backup_made_while_others_write_is_a_whole_gallery(gallery, default, tmp_path):
    ledger, done = writers.Ledger(default.fingerprint), threading.Event()

    def write(number=0):
        while not number or not done.is_set():
            gallery.store(id := f"p{(number := number + 1)}", writers.ready_made(id, default.fingerprint))
            ledger.enrolled.add(id)

    gallery.store("first", writers.ready_made("first", default.fingerprint))
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            copies = [
                ({"first", *ledger.enrolled.copy()}, gallery.backup(tmp_path / f"{n}.db")) for n in range(3)
            ]
        finally:
            done.set()
        writing.result()
    for earlier, copy in copies:
        assert dataclasses.replace(ledger, enrolled=earlier).faults(copy) == []


def test_a_backup_overwrites_nothing_and_restores_to_either_database(location, default, tmp_path):
    with Gallery.open(tmp_path / "first.db", default, create=True) as first:
        store(first, "ada")
        first.backup(location)
        with pytest.raises(GalleryError, match=r"exists|holds a gallery"):
            first.backup(location)
    with Gallery.open(location) as restored:
        store(restored, "bob")
        assert [event.id for event in restored.audit()] == ids(restored) == ["ada", "bob"]


def test_an_older_schema_is_upgraded_all_or_nothing_and_a_newer_one_refused(gallery, location, monkeypatch):
    def step(connection):
        connection.exec_driver_sql("ALTER TABLE biover_audit ADD COLUMN door TEXT")

    def faulty(connection):
        connection.exec_driver_sql("SELECT * FROM nowhere")

    store(gallery, "ada")
    assert ids(gallery) == ["ada"]
    released = schema.UPGRADES
    monkeypatch.setattr(schema, "UPGRADES", [*released, step, faulty])
    with pytest.raises(GalleryError, match="nowhere"):
        Gallery.open(location)
    assert ids(gallery) == ["ada"]
    monkeypatch.setattr(schema, "UPGRADES", [*released, step])
    for _ in range(2):
        Gallery.open(location).close()
    assert sql(location, "SELECT version, door FROM biover_state, biover_audit") == [
        (len(released) + 2, None)
    ]
    monkeypatch.setattr(schema, "UPGRADES", released)
    with pytest.raises(GalleryError, match="newer biover"):
        ids(gallery)


def test_a_gallery_of_schema_1_still_opens(tmp_path, monkeypatch):
    """The dump is never made again: a change of format needs a step in `schema.UPGRADES`."""
    monkeypatch.setenv("BIOVER_KEY", "01" * 32)
    with contextlib.closing(sqlite3.connect(tmp_path / "old.db")) as file:
        file.executescript(Path(__file__).with_name("gallery_schema_1.sql").read_text())
    with Gallery.open(tmp_path / "old.db") as gallery:
        assert gallery.get("Zoë").expires.year == 2999
        assert [(event.action, event.id) for event in gallery.audit()] == [("enrol", "Zoë")]
        gallery.backup(tmp_path / "new.db")  # which reads every column of today's tables
        with gallery._store.records() as records:
            person = records.find("Zoë")
            assert records.template(person).features.vectors.tolist() == [[1, 2]]
            assert records.crops(person)[0].jpeg == b"picture"


def test_a_gallery_whose_system_no_longer_loads_can_be_migrated(pair, location, other, monkeypatch):
    monkeypatch.setattr("biover.gallery.systems.load", lambda _: raising(biover.ConfigError("plugin gone"))())
    with Gallery.open(location) as gallery:
        with pytest.raises(biover.ConfigError, match=r"plugin gone.*gallery migrate"):
            gallery.verify("ada", snapshot(0))
        gallery.migrate(other)
        assert template_of(gallery, "ada").system == "other"


def test_killed_writers_lose_nothing_that_was_acknowledged(location, default):
    ledger = writers.kill_writers(location, default.fingerprint, kills=4)
    assert ledger.acknowledged >= 3
    assert ledger.errors + ledger.faults(location) == []


def test_writers_race_to_make_and_fill_one_gallery(location, default):
    ledger = writers.race_writers(location, default.fingerprint, writers=3, each=6)
    assert ledger.acknowledged == 18
    assert ledger.errors + ledger.faults(location) == []


def test_a_full_disk_is_an_error_that_loses_nothing(tmp_path, default):
    location = str(tmp_path / "gallery.db")
    assert len(writers.fill_disk(location, default.fingerprint, 50_000).errors) == 1
    assert key_files() == []
    ledger = writers.fill_disk(location, default.fingerprint, len(default.to_bytes()) + 1_000_000)
    assert ledger.acknowledged > 3
    assert "space" in ledger.errors[0]
    assert ledger.faults(location) == []
    with Gallery.open(location) as gallery:
        store(gallery, "later")
        assert "later" in gallery
