"""Moving everyone to another system, while the gallery stays in use.

New templates are stored beside the old ones, a few at a time, and one last transaction switches over.
An enrolment meanwhile deletes that person's new template, so the next round makes it again.
"""

import contextlib
import logging
from collections.abc import Iterator, Sequence

from biover.errors import AcquisitionError, BioverError
from biover.gallery.crops import Crop
from biover.gallery.errors import GalleryError
from biover.gallery.records import Person
from biover.gallery.vault import Vault
from biover.progress_bars import progress
from biover.system import System
from biover.template import Template

log = logging.getLogger(__name__)


def migrate(vault: Vault, system: System) -> None:
    try:
        while not _switch(vault, system):
            total = _survey(vault, system)
            for person, crops in progress(_pending(vault, system), "Migrating", total):
                _stage(vault, person, _enrol(system, person, crops))
    except BioverError:
        # An interrupted run keeps its work, to resume from. A failed one leaves nothing.
        with contextlib.suppress(GalleryError), vault.records(write=True) as records:
            records.drop_templates()
        raise
    vault.systems.chosen = None
    vault.database.empty_log()
    if system.pipeline.decider.untrained:
        log.warning(
            "%s gives no verdicts until you run `biover calibrate`, and migrate to the result", system.name
        )


def _switch(vault: Vault, system: System) -> bool:
    """Switch over if everyone has a template of the new system, and say whether they had."""
    with vault.records(write=True) as records:
        if records.people(0, lacking=system.fingerprint, count=1):
            return False
        records = vault.systems.adopt(records, system)
        records.drop_templates()
        records.log("migrate")
    return True


def _survey(vault: Vault, system: System) -> int:
    """How many people there are to move, having checked that all of them can be."""
    total, stuck, partial = 0, [], 0
    with vault.records() as records:
        for people in records.pages(lacking=system.fingerprint):
            total += len(people)
            stuck += [person.entry.id for person in people if not person.entry.portraits]
            partial += sum(0 < person.entry.portraits < person.entry.photos for person in people)
    if stuck:
        others = f" and {len(stuck) - 3:,} more" if len(stuck) > 3 else ""
        raise GalleryError(
            f"nothing was migrated: no portrait is stored for {', '.join(map(repr, stuck[:3]))}{others}; "
            "enrol them again with --replace, or erase them"
        )
    if partial:
        log.warning("%d of the people have photos without a stored portrait, and move without those", partial)
    return total


def _pending(vault: Vault, system: System) -> Iterator[tuple[Person, Sequence[Crop]]]:
    after = 0
    while True:
        with vault.records() as records:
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
            "enrol a better one with --replace, or erase them"
        ) from None


def _stage(vault: Vault, person: Person, template: Template) -> None:
    with vault.records(write=True, sync=False) as records:
        for current in records.people(person.number - 1, lacking=template.fingerprint, count=1):
            if current.key.secret == person.key.secret:  # else they were changed or erased meanwhile
                records.put_template(current, template)
