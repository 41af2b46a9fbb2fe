"""What an operator does by default lets nobody wrong in, and loses nothing."""

import dataclasses
import json
import os
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path, PureWindowsPath

import filelock
import pytest

import biover
from biover.gallery import Gallery, GalleryError, backup, entries, keys, sqlite
from biover.gallery.bulk import enrol_all
from tests.support.galleries import claim, ids, on_sqlite, store, template_of
from tests.support.people import passport, snapshot


@pytest.fixture
def later(monkeypatch):
    return lambda days: monkeypatch.setattr(entries, "now", lambda: datetime.now(UTC) + timedelta(days=days))


def listed(text):
    Path("list.csv").write_text(text)
    return "list.csv"


@pytest.mark.parametrize("config", ["default", "door"])
def test_someone_elses_photo_is_refused_on_every_route_unless_forced(desk, config):
    with Gallery.open("staff.db", biover.load(config), create=True) as gallery:
        gallery.enrol("ada", "passport.jpg")
        for id, photos, existing in (
            ("ada", ["stranger.jpg"], "add"),
            ("bob", ["door.jpg", "stranger.jpg"], "refuse"),
        ):
            with pytest.raises(biover.InputError, match="someone else") as caught:
                gallery.enrol(id, *photos, existing=existing)
        report = enrol_all(gallery, listed("path,subject\nstranger.jpg,ada\n"), existing="add")
        assert [caught.value.code] == [failure.code for failure in report.failures] == ["different_person"]
        assert (ids(gallery), gallery.get("ada").photos) == (["ada"], 1)
        assert gallery.enrol("ada", "door.jpg", existing="add").mismatched == ()
        assert gallery.enrol("ada", "stranger.jpg", existing="add", force=True).mismatched == (0,)


def test_replacing_keeps_the_expiry_until_another_is_given(gallery, later):
    store(gallery, "ada", expires="30d")
    expires = gallery.get("ada").expires
    store(gallery, "ada", existing="replace")
    assert gallery.get("ada").expires == expires
    later(31)
    with pytest.raises(biover.ExpiredError):
        store(gallery, "ada", existing="replace")
    store(gallery, "ada", existing="replace", expires="never")
    assert gallery.get("ada").expires is None


def test_a_person_is_renewed_suspended_and_resumed_without_their_photo(gallery, later):
    store(gallery, "ada", expires="1d")
    later(2)
    assert not gallery.renew("ada", "5d").expired
    gallery.suspend("ada")
    store(gallery, "ada", existing="replace")
    with pytest.raises(biover.SuspendedError):
        gallery.verify("ada", snapshot(0))
    assert gallery.purge() == []
    gallery.resume("ada")
    claim(gallery, "ada")
    assert [event.code or event.action for event in gallery.audit("ada")][1:5] == [
        "renew",
        "suspend",
        "replace",
        "suspended",
    ]


def test_a_purge_waits_for_the_grace_period(gallery, later):
    store(gallery, "ada", expires="1d")
    later(20)
    assert gallery.purge(timedelta(days=30)) == []
    later(32)
    assert gallery.purge(timedelta(days=30)) == ["ada"]


@on_sqlite
@pytest.mark.parametrize("column", ["valid until", "Valid-To", "expiry date"])
def test_an_import_gives_people_who_are_there_their_expiry(gallery, desk, column):
    enrol_all(gallery, listed("path,subject\npassport.jpg,ada\n"))
    assert [enrol_all(gallery, "list.csv", expires="30d").renewed for _ in range(2)] == [1, 0]
    assert (gallery.get("ada").expires - datetime.now(UTC)).days == 29
    enrol_all(gallery, listed(f"path,subject,{column}\npassport.jpg,ada,31/01/2035\n"))
    assert gallery.get("ada").expires.year == 2035


def test_two_imports_at_once_report_no_failure(location, default, desk):
    source = listed("path,subject\n" + "".join(f"passport.jpg,p{number}\n" for number in range(8)))

    def run(_):
        with Gallery.open(location, default, create=True) as gallery:
            return enrol_all(gallery, source)

    reports = list(ThreadPoolExecutor(2).map(run, range(2)))
    assert [(report.failures, report.enrolled + report.skipped) for report in reports] == [([], 8)] * 2


def test_a_file_name_cannot_forge_an_imports_summary(cli, desk):
    (desk / "people" / "ada").mkdir(parents=True)
    (desk / "people" / "ada" / "x\x1b[2J\n9 enrolled.jpg").write_text("not a picture")
    lines = cli("gallery", "import", "people").stdout.splitlines()
    assert (len(lines), "\x1b" in lines[0]) == (2, False)


def test_a_migration_never_loosens_the_target_unless_told_to(location, default):
    with Gallery.open(location, dataclasses.replace(default, target_fmr=0.0001), create=True) as gallery:
        store(gallery, "ada")
        assert gallery.migrate(default) == gallery.system.target_fmr == 0.0001
        assert gallery.migrate(default, fmr=0.01) == gallery.system.target_fmr == 0.01


@on_sqlite
def test_adding_a_photo_stores_no_portrait_for_someone_who_has_none(gallery):
    gallery.enrol("ada", passport(0), keep_portrait=False)
    assert gallery.enrol("ada", snapshot(0), existing="add").entry.portraits == 0


@pytest.fixture
def monday(gallery, tmp_path):
    """A backup of ada, bob and cat. Since then bob was erased, cat suspended, and dan enrolled."""
    store(gallery, "ada", "bob", "cat")
    gallery.backup(path := tmp_path / "monday.db")
    gallery.erase("bob")
    gallery.suspend("cat")
    store(gallery, "dan")
    return path


def test_a_restore_beside_an_open_gallery_undoes_no_erasure_or_suspension(gallery, location, monday):
    before = template_of(gallery, "ada").features.vectors
    gallery.enrol("ada", passport(1), existing="replace")
    done = Gallery.restore(monday, location)
    assert (done.restored, done.erased, ids(gallery)) == (2, 1, ["ada", "cat", "dan"])
    assert (template_of(gallery, "ada").features.vectors == before).all()
    assert gallery.get("cat").suspended


@on_sqlite
def test_a_backup_that_is_moved_over_an_open_gallery_is_noticed_and_loses_nothing(gallery, location, monday):
    monday.replace(location)
    for attempt in lambda: store(gallery, "eve"), lambda: gallery.reference("bob"), gallery.check:
        with pytest.raises(GalleryError, match="was replaced"):
            attempt()
    gallery.close()
    (rescued,) = Path(location).parent.glob("*.replaced-*[0-9]")
    Gallery.restore(rescued, location)
    with Gallery.open(location) as reopened:
        assert ids(reopened) == ["ada", "cat", "dan"]


@on_sqlite
def test_a_backup_that_is_written_into_an_open_gallery_is_noticed(gallery, location, monday):
    with sqlite3.connect(monday) as source, sqlite3.connect(location) as target:
        source.backup(target)
    with pytest.raises(GalleryError, match="gone back to an earlier state"):
        gallery.reference("bob")


@on_sqlite
@pytest.mark.parametrize("fate", ["missing", "damaged"])
def test_a_lost_gallery_is_restored_without_the_erased_and_a_damaged_file_is_kept(
    gallery, location, monday, fate
):
    gallery.close()
    Path(location).unlink() if fate == "missing" else Path(location).write_bytes(b"rubbish" * 999)
    done = Gallery.restore(monday, location)
    assert (done.restored, done.erased) == (2, 1)
    assert bool(done.damaged and Path(done.damaged).exists()) == (fate == "damaged")
    with Gallery.open(location) as restored:
        assert ids(restored) == ["ada", "cat"]


@on_sqlite
def test_an_old_list_of_erasures_erases_nobody_from_another_gallery(gallery, location, monday, default):
    with Gallery.open(other := monday.with_name("other.db"), default, create=True) as another:
        store(another, "ada", "bob")
    gallery.close()
    Path(location).unlink()
    assert Gallery.restore(other, location).restored == 2


@on_sqlite
def test_another_gallerys_backup_is_refused(gallery, location, default, tmp_path):
    store(gallery, "ada")
    with Gallery.open(tmp_path / "other.db", default, create=True) as other:
        store(other, "zed")
    with pytest.raises(GalleryError, match="another gallery"):
        Gallery.restore(tmp_path / "other.db", location)


@on_sqlite
def test_a_backup_that_was_killed_leaves_nothing_hidden_and_the_next_clears_it(
    gallery, tmp_path, monkeypatch
):
    store(gallery, "ada")
    folder, copy_rows = tmp_path / "backups", backup._copy_rows

    def killed(*arguments):
        copy_rows(*arguments)
        shutil.copytree(folder, tmp_path / "left")
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patched.setattr(backup, "_copy_rows", killed)
        gallery.backup(folder / "monday.db")
    assert all(path.name.startswith("monday.db.partial") for path in (tmp_path / "left").iterdir())
    gallery.backup(tmp_path / "left" / "monday.db")
    assert os.listdir(tmp_path / "left") == ["monday.db"]  # noqa: PTH208


@on_sqlite
@pytest.mark.parametrize(
    "work", [lambda gallery: claim(gallery, "ada"), lambda gallery: gallery._store.database.empty_log()]
)
def test_no_commit_or_checkpoint_runs_beside_another_processs(gallery, location, work):
    store(gallery, "ada")
    with filelock.FileLock(f"{location}-lock"):
        (thread := threading.Thread(target=work, args=[gallery])).start()
        thread.join(0.3)
        assert thread.is_alive()
    thread.join()


def test_where_config_and_data_share_a_folder_new_keys_go_elsewhere_and_old_ones_are_found(
    monkeypatch, tmp_path
):
    for kind in "CONFIG", "DATA":
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path))
    assert not keys.key_path("new").is_relative_to(tmp_path / "biover")
    (old := tmp_path / "biover" / "keys" / "old.key").parent.mkdir(parents=True)
    old.touch()
    assert keys.key_path("old") == old


def test_a_windows_share_is_no_host_to_sqlite():
    assert sqlite.uri(PureWindowsPath(r"\\nas\faces\a b.db")) == "file:////nas/faces/a%20b.db"
    assert sqlite.uri(PureWindowsPath(r"C:\faces\a.db")) == "file:///C:/faces/a.db"


@pytest.mark.parametrize("name", ["why.png", "why.jpg"])
def test_evidence_replaces_only_evidence(cli, desk, name):
    assert [cli("compare", "passport.jpg", "door.jpg", "--evidence", name).returncode for _ in range(2)] == [
        0,
        0,
    ]
    before = (desk / "stranger.jpg").read_bytes()
    done = cli("compare", "passport.jpg", "door.jpg", "--evidence", "stranger.jpg", "--json")
    assert (json.loads(done.stdout)["code"], (desk / "stranger.jpg").read_bytes()) == ("bad_input", before)
