import itertools
import os
import signal
import socket
import time

import numpy as np
import pytest

import biover
from benchmarks.data import write_list
from biover import evaluate, workers
from biover.workers import map_items
from tests.evaluation.test_evaluation import save_people


def slower_first(system, item):
    time.sleep(0.02 if item == 0 else 0)
    if item < 0:
        raise biover.InputError("no such item")
    return system.fingerprint, item


@pytest.fixture(scope="module")
def cluster():
    from distributed import LocalCluster

    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


@pytest.fixture(params=["threads", "dask"])
def scheduler(request):
    return request.getfixturevalue("cluster").scheduler_address if request.param == "dask" else None


def test_results_come_in_order_from_an_endless_source(default, scheduler):
    source = itertools.count()
    results = map_items(slower_first, default, source, scheduler=scheduler)
    assert list(itertools.islice(results, 50)) == [(default.fingerprint, item) for item in range(50)]
    results.close()
    assert next(source) < 2000


def test_what_a_job_raises_reaches_the_caller(default, scheduler):
    with pytest.raises(biover.InputError, match="no such item"):
        list(map_items(slower_first, default, [1, -1], scheduler=scheduler))


def test_scores_equal_a_local_run_even_when_a_worker_is_killed(default, cluster, tmp_path, monkeypatch):
    trials = write_list(tmp_path / "trials.csv", save_people(tmp_path, 5))
    local, killed = evaluate(default, trials), []
    in_order = workers.in_order

    def kill_a_busy_worker(futures, ahead):
        futures = list(futures)
        while not killed:
            for nanny in cluster.workers.values():
                if not killed and any(task.key.startswith("_run") for task in processing(nanny)):
                    os.kill(nanny.pid, signal.SIGKILL)
                    killed.append(nanny.pid)
            assert killed or not all(future.done() for future in futures)
        return in_order(iter(futures), ahead)

    def processing(nanny):
        return list(cluster.scheduler.workers[nanny.worker_address].processing)

    monkeypatch.setattr(workers, "BATCH", 2)
    monkeypatch.setattr(workers, "in_order", kill_a_busy_worker)
    remote = evaluate(default, trials, scheduler=cluster.scheduler_address)
    assert len(killed) == 1
    np.testing.assert_array_equal(remote.comparisons.score, local.comparisons.score)
    assert remote.as_dict() == local.as_dict()


def test_a_scheduler_that_does_not_answer_is_named(default, monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        with pytest.raises(biover.InputError, match=f"cannot reach a Dask scheduler at '{address}'"):
            list(map_items(slower_first, default, [1], scheduler=address))
