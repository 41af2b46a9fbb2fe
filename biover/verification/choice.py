"""A verdict on the one person in view whom an operator has pointed out."""

from dataclasses import replace

from biover.errors import InputError
from biover.types.template import Template
from biover.verification.system import Case


def judge_person(case: Case, template: Template, person: int, fmr: float | None) -> Case:
    """`person` is a place in the verdict's `seen`, from 1. The case's capture still holds everyone."""
    tracks = case.capture.tracks
    if not 1 <= person <= len(tracks):
        raise InputError(
            f"there is no person {person} among the {len(tracks)} in view", code="no_such_person"
        )
    alone = replace(case.capture, tracks=(tracks[person - 1],))
    return replace(case, verdict=case.system.judge(template, alone, fmr=fmr))
