"""Who is to be enrolled in bulk, and from which photos."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from biover.errors import InputError
from biover.gallery.entries import clean_id
from biover.media.lists import read_samples, visible_paths
from biover.types.samples import Sample

_DATED = re.compile("expir|until|valid.?(t|end)|end.?date")
_EXPIRY = re.compile("(expiry|expires|expiration)(.?(date|at|on))?|valid.?(until|till|to|through|thru)")


def read_roster(source: Path) -> dict[str, list[Sample]]:
    """Each id with its photos, from a list or from a folder of ID.jpg and ID/*.jpg."""
    people: dict[str, dict[Path, Sample]] = {}
    for sample in _folder_samples(source) if source.is_dir() else _list_samples(source):
        if sample.labels.get("role", "").lower() != "probe":  # so that a trial list enrols its references
            try:
                id = clean_id(sample.subject)
            except InputError as error:
                raise InputError(f"{sample.where}: {error}") from None
            people.setdefault(id, {})[sample.path] = sample
    if not people:
        raise InputError(f"{source} holds nobody to enrol; give ID.jpg or ID/*.jpg, or a list of references")
    return {id: list(samples.values()) for id, samples in people.items()}


def _list_samples(path: Path) -> list[Sample]:
    samples = read_samples(path)
    # Other columns are passed over, but to pass over this one would keep people for ever.
    dated = [name for name in samples[0].labels if _DATED.search(name)]
    if "expires" in dated or not dated:
        return samples
    if len(dated) > 1 or not _EXPIRY.fullmatch(dated[0]):
        raise InputError(f"{path} has the column {dated[0]!r}; name it expires to use it, or remove it")
    return [
        replace(sample, labels={**sample.labels, "expires": sample.labels[dated[0]]}) for sample in samples
    ]


def _folder_samples(folder: Path) -> Iterator[Sample]:
    for child in visible_paths(folder):
        subject, paths = (child.name, visible_paths(child)) if child.is_dir() else (child.stem, [child])
        for path in paths:
            yield Sample(path.absolute(), subject, {}, key=str(path), where=str(folder))
