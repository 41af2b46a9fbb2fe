"""Generated people for tests."""

import functools
from pathlib import Path

import PIL.Image

from benchmarks.data import write_list
from biover.generation import load_generator

# Seeds whose faces SFace finds least alike. Later people take the seeds from 1000 on.
SEEDS = (434, 214, 390, 664, 113, 270, 194, 368, 55, 410, 273, 24, 222, 334, 74, 667, 189, 372, 173, 37)

generator = functools.cache(load_generator)


def face(person):
    return generator().face(SEEDS[person] if person < len(SEEDS) else 1000 + person)


@functools.cache
def passport(person):
    """A passport-style RGB picture of person 0, 1, 2, ..., 420 by 540 px."""
    return generator().render(face(person)).image


@functools.cache
def snapshot(person):
    """Another picture of that person, which `default` matches with their passport."""
    return generator().render(generator().evolve(face(person), {"smile": 0.3, "pose": 0.1}), 280).image


def write_trials(people):
    """Write trials.csv here, with a passport and a snapshot of each person, and give its rows."""
    rows = []
    for person in people:
        for role, image in (("reference", passport(person)), ("probe", snapshot(person))):
            rows.append({"path": f"{role}{person}.jpg", "subject": f"person{person}", "role": role})
            PIL.Image.fromarray(image).save(rows[-1]["path"], quality=95)
    write_list(Path("trials.csv"), rows)
    return rows
