"""The service on loopback: its rate beside the library's, a long mixed load, and schemathesis."""

import argparse
import functools
import os
import random
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

import biover
from benchmarks.fuzzing import fuzz
from benchmarks.service_client import Call, Service, serving
from biover.generation import load_generator
from biover.rendering.encoding import encode
from biover.service.limits import Limits

CLIENTS = 16
ROUNDS = 3
_MEMORY, _FILES = "process_resident_memory_bytes", "process_open_fds"


def pictures() -> dict[str, bytes]:
    generator = load_generator()
    passport = generator.render(generator.face(0)).image
    still = generator.render(generator.face(0, {"smile": 0.5}), 140).image
    frame = np.pad(still, ((400, 500), (900, 880), (0, 0)), "edge")
    images = {"passport": passport, "140x180 still": still, "1080p frame": frame}
    return {name: encode(image, suffix=".jpg") for name, image in images.items()}


def rate(job: Callable[[], object], threads: int, seconds: float) -> float:
    def work(until: float) -> int:
        done = 0
        while not done or time.perf_counter() < until:
            job()
            done += 1
        return done

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, [0.0] * threads))
        start = time.perf_counter()
        return sum(pool.map(work, [start + seconds] * threads)) / (time.perf_counter() - start)


def throughput(service: Service, files: dict[str, bytes], seconds: float) -> None:
    """The library has the template in memory; the service also decrypts it, and writes the audit trail."""
    system = biover.load()
    template = system.enrol(files["passport"])
    print("| Probe | Library, 1 thread | Library, as many threads | Service | Share of the better |")
    print("|---|---|---|---|---|")
    for name in ("140x180 still", "1080p frame"):
        library = functools.partial(system.verify, template, files[name])
        call = service.prepare("POST /v1/subjects/ann/verify", 200, files={"probe": files[name]})
        routes: list[tuple[Callable[[], object], int]] = [
            (library, 1),
            (library, Limits().workers),
            (functools.partial(service.expect, call), CLIENTS),
        ]
        rounds = [[rate(job, threads, seconds / ROUNDS) for job, threads in routes] for _ in range(ROUNDS)]
        one, every, served = np.median(rounds, axis=0)
        print(f"| {name} | {one:.1f}/s | {every:.1f}/s | {served:.1f}/s | {served / max(one, every):.0%} |")


def mix(service: Service, files: dict[str, bytes]) -> dict[str, tuple[int, Call]]:
    """Each kind of request, and how many in a thousand are of it."""
    photo, probe = {"photo": files["passport"]}, {"probe": files["140x180 still"]}
    clip = encode(*[biover.read_image(probe["probe"])] * 2, suffix=".gif")
    prepare, verify = service.prepare, "POST /v1/subjects/ann/verify"
    return {
        "verify a still": (120, prepare(verify, 200, token=service.door, files=probe)),
        "verify a 1080p frame": (5, prepare(verify, 200, files={"probe": files["1080p frame"]})),
        "verify an animation": (5, prepare(verify, 200, files={"probe": clip}, data={"evidence": "1"})),
        "compare": (5, prepare("POST /v1/compare", 200, files=photo | probe)),
        "enrol": (10, prepare("PUT /v1/subjects/N", 200, 201, files=photo, data={"existing": "replace"})),
        "erase": (10, prepare("DELETE /v1/subjects/N", 204, 404)),
        "verify an id that comes and goes": (
            30,
            prepare("POST /v1/subjects/N/verify", 200, 404, files=probe),
        ),
        "composite": (10, prepare("POST /v1/composite", 200, json={"levels": {"age": 0.5}, "width": 140})),
        "look up": (250, prepare("GET /v1/subjects/N", 200, 404)),
        "damaged file": (100, prepare(verify, 422, files={"probe": probe["probe"][:300]})),
        "2 MB that is no picture": (5, prepare(verify, 422, files={"probe": bytes(2 << 20)})),
        "bad field": (100, prepare(verify, 422, files=probe, data={"fmr": "2"})),
        "wrong token": (100, prepare(verify, 401, token="wrong", files=probe)),
        "forbidden": (50, prepare("DELETE /v1/subjects/ann", 403, token=service.door)),
        "health": (180, prepare("GET /health", 200)),
        "metrics": (20, prepare("GET /metrics", 200)),
    }


def soak(service: Service, files: dict[str, bytes], requests: int) -> None:
    rng, (shares, kinds) = random.Random(0), zip(*mix(service, files).values(), strict=True)
    statuses, unexpected, gauges = Counter[int](), 0, []
    with ThreadPoolExecutor(CLIENTS) as clients:
        for _ in range(10):
            drawn = rng.choices(kinds, shares, k=requests // 10)
            calls = [replace(call, path=call.path.replace("N", str(rng.randrange(20)))) for call in drawn]
            for call, (status, _body) in zip(calls, clients.map(service.send, calls), strict=True):
                statuses[status] += 1
                unexpected += status not in call.expected
            gauges.append(service.gauges())
    print(f"\n| {statuses.total():,} mixed requests from {CLIENTS} clients | |\n|---|---|")
    print(f"| Statuses | {', '.join(f'{status}: {count}' for status, count in sorted(statuses.items()))} |")
    print(f"| 500s, and other unexpected answers | {statuses[500]}, {unexpected - statuses[500]} |")
    print(f"| MB after each tenth | {' '.join(f'{one[_MEMORY] / 1e6:.0f}' for one in gauges)} |")
    print(f"| Open files after each tenth | {' '.join(f'{one[_FILES]:.0f}' for one in gauges)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=20_000, help="of the mixed load")
    parser.add_argument("--seconds", type=float, default=4.5, help="for each rate")
    parser.add_argument("--examples", type=int, default=50, help="for each operation, by schemathesis")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, files = Path(name), pictures()
        places = {"BIOVER_GALLERY": "gallery.db", "BIOVER_KEY_DIR": "keys", "BIOVER_TOKENS": "tokens"}
        os.environ.update({variable: str(folder / place) for variable, place in places.items()})
        with serving(folder) as service:
            service.expect(service.prepare("PUT /v1/subjects/ann", 201, files={"photo": files["passport"]}))
            if options.seconds:
                throughput(service, files, options.seconds)
            if options.requests:
                soak(service, files, options.requests)
            if options.examples:
                done = fuzz(service.url, service.token, folder, f"--max-examples={options.examples}")
                summary = 0 if done.returncode else done.stdout.index("Test cases:")
                print(f"\n{done.stdout[summary:]}")


if __name__ == "__main__":
    main()
