"""Moving everyone to another system, while the gallery stays in use.

New templates are stored beside the old ones, a few at a time, and one last transaction switches over.
An enrolment meanwhile deletes that person's new template, so the next round makes it again.
"""

import contextlib
import logging
from collections.abc import Iterator, Sequence

from biover.errors import AcquisitionError, BioverError
from biover.gallery.crops import Crop
from biover.gallery.encrypted_store import EncryptedStore
from biover.gallery.errors import GalleryError
from biover.gallery.records import Person
from biover.toolkit.progress_bars import progress
from biover.types.template import Template
from biover.verification.system import System

log = logging.getLogger(__name__)


def migrate(store: EncryptedStore, system: System) -> None:
    try:
        while not _switch(store, system):
            total = _survey(store, system)
            for person, crops in progress(_pending(store, system), "Migrating", total):
                _stage(store, person, _enrol(system, person, crops))
    except BioverError:
        # An interrupted run keeps its work, to resume from. A failed one leaves nothing.
        with contextlib.suppress(GalleryError), store.records(write=True) as records:
            records.drop_templates()
        raise
    store.systems.chosen = None
    store.database.empty_log()
    if system.pipeline.decider.untrained:
        log.warning(
            "%s gives no verdicts until you run `biover calibrate`, and migrate to the result", system.name
        )


def _switch(store: EncryptedStore, system: System) -> bool:
    """Switch over if everyone has a template of the new system, and say whether they had."""
    with store.records(write=True) as records:
        if records.people(0, lacking=system.fingerprint, count=1):
            return False
        records = store.systems.adopt(records, system)
        records.drop_templates()
        records.log("migrate")
    return True


def _survey(store: EncryptedStore, system: System) -> int:
    """How many people there are to move, having checked that all of them can be."""
    total, stuck, partial = 0, [], 0
    with store.records() as records:
        for people in records.pages(lacking=system.fingerprint):
            total += len(people)
            stuck += [person.entry.id for person in people if not person.entry.portraits]
            partial += sum(0 < person.entry.portraits < person.entry.photos for person in people)
    if stuck:
        others = f" and {len(stuck) - 3:,} more" if len(stuck) > 3 else ""
        raise GalleryError(
            f"nothing was migrated: no portrait is stored for {', '.join(map(repr, stuck[:3]))}{others}; "
            "replace their enrolments, or erase them"
        )
    if partial:
        log.warning("%d of the people have photos without a stored portrait, and move without those", partial)
    return total


def _pending(store: EncryptedStore, system: System) -> Iterator[tuple[Person, Sequence[Crop]]]:
    after = 0
    while True:
        with store.records() as records:
            people = records.people(after, lacking=system.fingerprint, count=16)
            batch = [(person, records.crops(person)) for person in people if person.entry.portraits]
        if not people:
            return
        yield from batch
        after = people[-1].number


def _enrol(system: System, person: Person, crops: Sequence[Crop]) -> Template:
    try:
        return system.enrol(*(crop.redetected(system) for crop in crops))
    except AcquisitionError as error:
        raise GalleryError(
            f"nothing was migrated: {system.name} refuses the portrait of {person.entry.id!r} ({error}); "
            "replace it with a better one, or erase them"
        ) from None


def _stage(store: EncryptedStore, person: Person, template: Template) -> None:
    with store.records(write=True, sync=False) as records:
        for current in records.people(person.number - 1, lacking=template.fingerprint, count=1):
            if current.key.secret == person.key.secret:  # else they were changed or erased meanwhile
                records.put_template(current, template)
