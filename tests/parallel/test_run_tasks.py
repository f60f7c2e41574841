import itertools
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing

import cloudpickle
import numpy as np
import psutil
import pytest

from theory_checks import InputError, check, parallel
from theory_checks.parallel import run_tasks

cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import a test module


def eigenvalue(seed):
    X = np.random.default_rng(seed).standard_normal((60, 60))
    return np.linalg.eigvalsh(X.T @ X)[0]


def dying_once(marker):
    def function(seed):
        if seed == 7 and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return eigenvalue(seed)

    return function


def python(code, **options):
    return subprocess.Popen(
        [sys.executable, "-c", f"from theory_checks.parallel import run_tasks\n{code}"],
        stdout=subprocess.PIPE,
        text=True,
        **options,
    )


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        yield cluster


@pytest.fixture(params=["cores", "cluster"])
def where(request):
    if request.param == "cores":
        return {"jobs": 2}
    return {"scheduler": request.getfixturevalue("cluster").scheduler_address}


def test_results_are_those_of_one_process_in_order(where):
    alone = list(run_tasks(eigenvalue, range(150), jobs=1))
    assert list(run_tasks(eigenvalue, range(150), **where)) == alone


def test_a_check_has_the_verdicts_of_one_process(where, solver_file):
    solver = solver_file("def solve(X, y, lam): return lasso(X, y, lam) + ~X.any(axis=0)")
    options = {"effort": "quick", "max_size": "8x8", "seed": 5}
    alone, spread = check(solver, jobs=1, **options), check(solver, **where, **options)
    assert alone.faults
    assert spread.faults == alone.faults
    assert [(r.id, r.held) for r in spread.results] == [(r.id, r.held) for r in alone.results]


def test_a_killed_worker_loses_nothing(where, tmp_path):
    results = list(run_tasks(dying_once(tmp_path / "died"), range(20), **where))
    assert (tmp_path / "died").exists()
    assert results == [eigenvalue(seed) for seed in range(20)]


def test_tasks_are_taken_only_a_little_ahead(where):
    endless = itertools.count()
    with closing(run_tasks(abs, endless, **where)) as results:
        assert list(itertools.islice(results, 5)) == [0, 1, 2, 3, 4]
    assert next(endless) <= 2 * parallel.AHEAD + 5


def test_a_task_arrives_as_it_was_sent(where):
    assert list(run_tasks(lambda task: task, [(abs, -1)], **where)) == [(abs, -1)]


def test_a_task_s_exception_reaches_the_caller(where):
    with pytest.raises(ZeroDivisionError):
        list(run_tasks(lambda n: 1 / n, [1, 0], **where))


def test_a_task_that_always_kills_its_worker_ends_the_run():
    with pytest.raises(ChildProcessError, match="died again"):
        list(run_tasks(os._exit, [1], jobs=2))


@pytest.mark.parametrize("jobs", [1, 2])
def test_blas_has_one_thread_even_if_a_task_loads_it(jobs):
    code = f"""
import numpy, os, sys
def threads(_):
    import scipy.linalg, threadpoolctl
    return {{pool["num_threads"] for pool in threadpoolctl.threadpool_info()}}
print(*run_tasks(threads, [0], {jobs}), "joblib" in sys.modules, os.environ["OPENBLAS_NUM_THREADS"])
"""
    output = python(code, env=os.environ | {"OPENBLAS_NUM_THREADS": "2"}).communicate()[0]
    assert output.split() == ["{1}", str(jobs > 1), "2"]


def test_an_interrupt_leaves_no_process():
    # A job in the background inherits an ignored SIGINT.
    code = "import signal, time\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
    code += "for _ in run_tasks(time.sleep, [0] + [600] * 3, 2): print(flush=True)"
    with python(code, stderr=subprocess.DEVNULL) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children(recursive=True)
        parent.send_signal(signal.SIGINT)
        parent.communicate(timeout=60)

    def is_alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(children) >= 2
    assert not any(map(is_alive, children))


def test_an_unreachable_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:  # bound and not listening, so that it refuses
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"cannot reach a Dask scheduler at {address}"):
            list(run_tasks(abs, [1], scheduler=address))


def test_a_scheduler_without_workers_is_named(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 2)
    with (
        distributed.LocalCluster(
            n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as empty,
        pytest.raises(InputError, match="has no workers"),
    ):
        list(run_tasks(abs, [1], scheduler=empty.scheduler_address))


def test_without_dask_the_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"theory-checks\[dask\]"):
        list(run_tasks(abs, [1], scheduler="never used"))


def test_jobs_must_be_positive():
    with pytest.raises(InputError, match="jobs must be"):
        run_tasks(abs, [1], jobs=0)
