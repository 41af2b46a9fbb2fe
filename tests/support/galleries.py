"""Fixtures for the gallery's tests. Those that take `location` run on SQLite and on PostgreSQL."""

import contextlib

import pytest
import sqlalchemy

import biover
from benchmarks.writers import ready_made
from biover.gallery import Gallery
from biover.gallery.keys import key_path
from biover.gallery.locations import database_at
from tests.support.people import passport

on_sqlite = pytest.mark.parametrize("location", ["sqlite"], indirect=True)


@pytest.fixture
def gallery(location, default):
    with Gallery.open(location, default, create=True) as opened:
        yield opened


@pytest.fixture(scope="session")
def portraits(default):
    return [default.portrait(passport(person)) for person in range(3)]


@pytest.fixture(scope="session")
def other_yaml(tmp_path_factory):
    """The YAML of a system with another fingerprint, which gives scores and no verdicts."""
    path = tmp_path_factory.mktemp("systems") / "other.yaml"
    path.write_text(
        "preprocess: {detect: {use: yunet}, align: {use: five_point}}\n"
        "extract: {use: onnx, model: sface, channels: bgr}\n"
        "score: {use: cosine}\n"
    )
    return path


@pytest.fixture(scope="session")
def other(other_yaml):
    return biover.load(other_yaml)


def store(gallery, *ids, **options):
    """Enrol without the cost of a face."""
    for id in ids:
        gallery.store(id, ready_made(id, gallery.system.fingerprint, portrait_bytes=300), **options)


def template_of(gallery, id):
    return gallery.reference(id).template


def claim(gallery, id):
    """Record a verdict without the cost of a face."""
    gallery.record(reference := gallery.reference(id), reference.system.refuse("no face"))


def ids(gallery):
    return [entry.id for entry in gallery.entries()]


def sql(location, statement, **values):
    """What someone with the database and without the key can do."""
    with (
        contextlib.closing(database_at(location)) as database,
        database.transaction(write=True) as connection,
    ):
        result = connection.execute(sqlalchemy.text(statement), values)
        return result.all() if result.returns_rows else None


def key_files():
    return sorted(key_path("any").parent.glob("*"))
