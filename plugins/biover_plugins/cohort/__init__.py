"""Cohort normalisation, which puts strangers of every kind on one scale."""

from biover import Component, hookimpl


@hookimpl
def biover_components() -> list[Component]:
    return [Component("cohort", "normalise", f"{__name__}.normaliser:CohortNormaliser")]
