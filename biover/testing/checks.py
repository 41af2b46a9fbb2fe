"""The promises that every component makes, whatever its stage."""

import copy
import dataclasses
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from biover.components.hooks import Component
from biover.components.instance import ComponentInstance, build_registered
from biover.components.registry import Registration, registry
from biover.components.stages import STAGES
from biover.errors import PluginError
from biover.loading.systems import load
from biover.media.lists import read_samples
from biover.storage import archive
from biover.storage.archive import State
from biover.testing.data import generated_samples, simulated_cohort, simulated_trials
from biover.testing.exercises import EXERCISES, Exercise
from biover.training import ListTraining
from biover.verification.system import System

#: As a share of the largest value. Batches may sum in another order, which moves the last digits.
TOLERANCE = 1e-4


def check_component(
    component: type | str,
    parameters: Mapping[str, Any] | None = None,
    *,
    system: System | str | PathLike[str] = "default",
    data: str | PathLike[str] | None = None,
    state: State | None = None,
) -> None:
    """Raise `PluginError` at the first promise that a component breaks.

    `component` is a class or a registered name, and `parameters` are what a config would give it. The other
    stages of `system` make its inputs, from the list of pictures `data` or else from generated faces.
    One that learns takes `state`, or else its state in `system`, or else is fitted to those pictures.
    """
    registration = registry().find(component) if isinstance(component, str) else _registration(component)
    pipeline = (system if isinstance(system, System) else load(system)).pipeline
    built = build_registered(registration, parameters or {})
    with tempfile.TemporaryDirectory(prefix="biover-") as folder:
        training = ListTraining(read_samples(data) if data else generated_samples(Path(folder)), pipeline)
        _give_state(built, training, state)
        exercise = EXERCISES[built.stage](training)
    results = _check_calls(built, exercise)
    _check_saving(built, exercise, results)


def _registration(component: type) -> Registration:
    if not isinstance(component, type):
        raise PluginError(f"check {type(component).__name__} itself and its parameters, and not an instance")
    for stage, info in STAGES.items():
        if issubclass(component, info.protocol):
            return Registration(Component(component.__name__, stage, component), component.__module__)
    protocols = ", ".join(info.protocol.__name__ for info in STAGES.values())
    raise PluginError(
        f"{component.__name__} has the methods of no stage; give it those of one of {protocols}"
    )


def _give_state(built: ComponentInstance, training: ListTraining, state: State | None) -> None:
    in_system = (other.state() for other in training.pipeline.components if built.matches(other.identity))
    if state := state or next(in_system, None):
        built.restore(state)
    if built.untrained and built.stage == "decide":
        built.calibrate(*simulated_trials(training.rng))
    elif built.untrained and built.stage == "normalise":
        built.call("learn", simulated_cohort(training))
    elif built.untrained:
        built.fit(training)
    built.require(not built.untrained, "its state once it is fitted")


def _check_calls(built: ComponentInstance, exercise: Exercise) -> Any:
    inputs, state = copy.deepcopy((exercise.inputs, built.state()))
    results = copy.deepcopy(exercise.together(built))
    if not _same(exercise.inputs, inputs, tolerance=0):
        raise PluginError(f"{built.registration} must leave its inputs unchanged; work on a copy")
    for promise, kept in exercise.promises(results).items():
        built.require(kept, promise)
    built.require(_same(exercise.together(built), results), "the same results for the same inputs")
    if exercise.apart:
        built.require(_same(exercise.apart(built), results), "the same results for a batch as one by one")
    with ThreadPoolExecutor(2) as threads:
        parallel = threads.map(
            lambda call: call(built), [exercise.together, exercise.apart or exercise.together]
        )
        built.require(
            all(_same(result, results) for result in parallel), "the same results from several threads"
        )
    built.require(_same(built.state(), state, tolerance=0), "a state that use does not change")
    return results


def _check_saving(built: ComponentInstance, exercise: Exercise, results: Any) -> None:
    """Take the component through the bytes of a saved system, into a new instance."""
    state = built.state()
    plain = all(isinstance(array, np.ndarray) and array.dtype.kind in "biuf" for array in state.values())
    built.require(plain, "its state as named arrays of numbers")
    parameters = json.loads(json.dumps({key: value for key, value in built.spec.items() if key != "use"}))
    loaded = build_registered(built.registration, parameters)
    new = loaded.state()
    if state:
        loaded.restore(archive.unpack("state", archive.pack("state", {}, state), "the state")[1])
    built.require(_same(exercise.together(loaded), results), "the same results after saving and loading")
    built.require(_same(loaded.state(), state, tolerance=0), "the state that it was restored with")
    if state:
        loaded.restore({})
        built.require(_same(loaded.state(), new), "the state of a new instance after `restore({})`")


def _same(a: object, b: object, tolerance: float = TOLERANCE) -> bool:
    ours, theirs = list(_leaves(a)), list(_leaves(b))
    return len(ours) == len(theirs) and all(
        _close(x, y, tolerance) for x, y in zip(ours, theirs, strict=True)
    )


def _leaves(value: object) -> Iterator[Any]:
    """Every array, number and string inside a result."""
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, Mapping):
        value = [(key, value[key]) for key in sorted(value)]
    if isinstance(value, Sequence) and not isinstance(value, str):
        for item in value:
            yield from _leaves(item)
    else:
        yield np.asarray(value)


def _close(a: Any, b: Any, tolerance: float) -> bool:
    if a.shape != b.shape or a.dtype.kind != "f":
        return np.array_equal(a, b)
    largest = np.abs(a[np.isfinite(a)]).max(initial=0)
    return np.allclose(a, b, rtol=0, atol=tolerance * largest, equal_nan=True)
