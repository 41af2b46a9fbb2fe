"""Processes that write to a gallery and say what it acknowledged, and the check that none of that is lost."""

import contextlib
import itertools
import multiprocessing
import os
import random
import resource
import sqlite3
import time
import zlib
from collections import Counter
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

import numpy as np

import biover
from biover.gallery import Enrolment, Gallery, GalleryError
from biover.gallery.crops import Crop

# Each writer is forked from a process that has done the imports, so it starts in milliseconds.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__])


def ready_made(id: str, fingerprint: str, views: int = 8, portrait_bytes: int = 40_000) -> Enrolment:
    """Noise of an enrolment's size that follows from the id, so that a mix-up shows."""
    rng = np.random.default_rng(zlib.crc32(id.encode()))
    vectors = rng.standard_normal((views, 128), np.float32)
    features = biover.Features(vectors, (biover.Condition(0, 0, 300, 1),) * views, ("",) * views)
    crops = (Crop(rng.bytes(portrait_bytes), np.zeros((5, 2))),) if portrait_bytes else ()
    return Enrolment(biover.Template(features, "default", fingerprint), crops)


@dataclass
class Ledger:
    """What the gallery acknowledged to its writers."""

    fingerprint: str
    enrolled: set[str] = field(default_factory=set)
    erased: set[str] = field(default_factory=set)
    acknowledged: int = 0
    errors: list[str] = field(default_factory=list)

    def collect(self, process: BaseProcess, pipe: Connection) -> None:
        """Take note of all that a writer says, until it ends."""
        with pipe, contextlib.suppress(EOFError):
            while True:
                event, subject = pipe.recv()
                match event:
                    case "enrolled":
                        self.enrolled.add(subject)
                        self.acknowledged += 1
                    case "erasing":  # from here until it is acknowledged, either state is right
                        self.enrolled.remove(subject)
                    case "erased":
                        self.erased.add(subject)
                    case "error":
                        self.errors.append(subject)
        process.join()

    def faults(self, location: str) -> list[str]:
        """Every way in which the gallery differs from the ledger, or is unsound."""
        with Gallery.open(location) as gallery, gallery._store.records() as records:
            held = {entry.id for entry in gallery.entries()}
            faults = [f"lost {id}" for id in self.enrolled - held]
            faults += [f"kept {id}" for id in self.erased & held]
            for person in filter(None, map(records.find, held)):
                wanted = ready_made(person.entry.id, self.fingerprint)
                if records.template(person).to_bytes() != wanted.template.to_bytes() or (
                    records.crops(person)[0].jpeg != wanted.crops[0].jpeg
                ):
                    faults.append(f"changed {person.entry.id}")
            if Counter(event.id for event in gallery.audit() if event.id) != Counter(held):
                faults.append("the audit trail differs from the enrolments")
        if "://" not in location:
            with contextlib.closing(sqlite3.connect(location)) as file:
                faults += [line for (line,) in file.execute("PRAGMA integrity_check") if line != "ok"]
        return faults


def kill_writers(location: str, fingerprint: str, kills: int, seed: int = 0) -> Ledger:
    """Start a writer, and `kill -9` it at a random moment, again and again."""
    ledger, rng = Ledger(fingerprint), random.Random(seed)
    for number in range(kills):
        process, pipe = _start(location, fingerprint, f"k{number}")
        pipe.recv()
        # Most are left to get going. The rest may die while they recover from the last one's death.
        if number % 4 != 3:
            pipe.poll(None)
        time.sleep(rng.uniform(0, 0.15))
        process.kill()
        ledger.collect(process, pipe)
    return ledger


def race_writers(location: str, fingerprint: str, writers: int, each: int) -> Ledger:
    """Several at once, who also race to make the gallery."""
    ledger = Ledger(fingerprint)
    for writer in [_start(location, fingerprint, f"w{number}", each) for number in range(writers)]:
        ledger.collect(*writer)
    return ledger


def fill_disk(location: str, fingerprint: str, limit: int | None) -> Ledger:
    """Write until the disk, or the limit on a file's size, refuses."""
    ledger = Ledger(fingerprint)
    ledger.collect(*_start(location, fingerprint, f"f{limit}", limit=limit))
    return ledger


def _start(
    location: str, fingerprint: str, name: str, count: int | None = None, limit: int | None = None
) -> tuple[BaseProcess, Connection]:
    ours, theirs = _PROCESSES.Pipe(duplex=False)
    arguments = theirs, dict(os.environ), location, fingerprint, name, count, limit
    process = _PROCESSES.Process(target=_write, args=arguments, daemon=True)
    with theirs:
        process.start()
    return process, ours


def _write(
    pipe: Connection,
    environment: dict[str, str],
    location: str,
    fingerprint: str,
    name: str,
    count: int | None,
    limit: int | None,
) -> None:
    """Enrol, with an erasure or a change of key now and then."""
    os.environ.clear()
    os.environ.update(environment)
    if limit:
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    rng = random.Random(name)
    pipe.send(("started", name))
    try:
        with Gallery.open(location, create=True) as gallery:
            for id in itertools.islice((f"{name}-{number}" for number in itertools.count()), count):
                gallery.store(id, ready_made(id, fingerprint))
                pipe.send(("enrolled", id))
                if (luck := rng.random()) < 0.2:
                    pipe.send(("erasing", id))
                    gallery.erase(id)
                    pipe.send(("erased", id))
                elif luck > 0.95:
                    gallery.rotate_key()
    except Exception as error:
        pipe.send(("error", str(error) if isinstance(error, GalleryError) else f"unexpected {error!r}"))
