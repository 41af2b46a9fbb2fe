"""The time and memory that `evaluate` takes after extraction, with its three files written.

python -m benchmarks.evaluation [--config SYSTEM]

The templates and captures are one real face's, with seeded noise on the vectors and random conditions.
"""

import argparse
import dataclasses
import multiprocessing
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import biover
from benchmarks.data import rows, write_list
from biover.evaluation.acquisition import Acquired
from biover.evaluation.evaluating import measure
from biover.evaluation.saving import save_evaluations
from biover.evaluation.trials import Trials


def invent(system: biover.System, references: int, probes: int) -> Acquired:
    rng = np.random.default_rng(0)
    photo = next(row for row in rows("london", "test") if row["yaw"] == "0")
    template = system.enrol(photo["path"])
    track = system.observe(photo["path"]).without_images().tracks[0]
    scale, width = track.features.vectors.std(), track.features.vectors.shape[1]
    people = rng.normal(0, scale, (references, width))

    def noisy(features: biover.Features, person: int) -> biover.Features:
        vectors = people[person] + rng.normal(0, 1.2 * scale, features.vectors.shape)
        return dataclasses.replace(features, vectors=vectors.astype(np.float32))

    def capture(person: int) -> biover.Capture:
        condition = biover.Condition(rng.uniform(-45, 45), 0, rng.uniform(24, 80), rng.uniform(0.3, 0.7))
        features = dataclasses.replace(noisy(track.features, person), conditions=(condition,))
        return biover.Capture((dataclasses.replace(track, features=features),))

    return Acquired(
        [dataclasses.replace(template, features=noisy(template.features, row)) for row in range(references)],
        [capture(column % references) for column in range(probes)],
    )


def run(config: str, references: int, probes: int) -> str:
    system = biover.load(config)
    acquired = invent(system, references, probes)
    entries = [
        {"path": f"{role}/{n}.jpg", "subject": f"{n % references:05}", "role": role, "camera": camera}
        for role, count in (("reference", references), ("probe", probes))
        for n in range(count)
        for camera in ["" if role == "reference" else f"door {n % 3}"]
    ]
    with tempfile.TemporaryDirectory() as folder:
        listing = write_list(Path(folder, "trials.csv"), entries)
        start, start_cpu = time.perf_counter(), time.process_time()
        evaluation = measure(system, Trials.read(listing), acquired, system.target_fmr)
        measured = time.perf_counter()
        save_evaluations(folder, evaluation)
        end, cpu = time.perf_counter(), time.process_time() - start_cpu
        size = Path(folder, "scores.csv").stat().st_size
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    return (
        f"| {references:,} × {probes:,} | {measured - start:.1f} s | {end - measured:.1f} s | {cpu:.1f} s "
        f"| {size / 1e6:,.0f} MB | {peak / 1e6:.0f} MB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default="default")
    config = parser.parse_args().config
    print("| References × probes | Scores and metrics | Writing | CPU in all | scores.csv | Peak memory |")
    print("|---|---|---|---|---|---|")
    # A fresh process for each size, so that each has its own peak.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for references, probes in (500, 2000), (1000, 10_000):
            print(pool.submit(run, config, references, probes).result(), flush=True)


if __name__ == "__main__":
    main()
