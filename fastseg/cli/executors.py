"""Running a batch's jobs, a few at a time, on local processes or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from argparse import Namespace
from collections import deque
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from ..compiling.threads import keep_to
from .job import Job, run_job
from .messages import describe, prepare_terminal, warn

Task = Callable[[Job, Namespace], Any]
Result = tuple[Job, Any]
"""A job and what its task returned, or a `Failure`."""
Attempt = Callable[[list[Job]], list[Any]]

_MOST_ON_WINDOWS = 61  # processes that one can wait for
_MOST_SPAWNED = 4  # by default, since each holds a model of its own
_LOOK = 1  # seconds between looks at a cluster that gives no results


class Failure(NamedTuple):
    kind: type[BaseException]
    message: str


def run_locally(jobs: list[Job], options: Namespace, task: Task = run_job, forks: bool = True) -> Iterator[Result]:
    """Unless the task `forks`, the workers are spawned."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(options.workers or (cores if forks else min(cores, _MOST_SPAWNED)), len(jobs))
    if sys.platform == "win32":
        workers = min(workers, _MOST_ON_WINDOWS)
    attempt = partial(_attempt, task, options)
    context = multiprocessing.get_context(None if forks else "spawn")
    threads = max(cores // max(workers, 1), 1)
    new_pool = partial(ProcessPoolExecutor, mp_context=context, initializer=_start_worker, initargs=(threads,))
    # Handing over a job costs a twentieth of doing a small one, so a long batch hands over several at once.
    size = min(8, 1 + len(jobs) // (32 * workers or 1))
    waiting = deque(jobs[start : start + size] for start in range(0, len(jobs), size))
    while waiting:
        # A dying worker takes along every job in its pool. Run alone, each shows whether it was to blame.
        for job in (yield from _run_in_pool(new_pool, waiting, attempt, workers)):
            if (yield from _run_in_pool(new_pool, deque([[job]]), attempt, 1)):
                yield job, Failure(BrokenExecutor, "its worker died, perhaps for lack of memory")


def run_on_cluster(jobs: list[Job], options: Namespace, task: Task) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install distributed") from error

    prepare_terminal()  # importing Dask resets its logging
    return _run_on(Client(options.scheduler, set_as_default=False), jobs, options, task)


def _run_on(client: Any, jobs: list[Job], options: Namespace, task: Task) -> Iterator[Result]:
    with client:
        width = options.workers or 2 * max(sum(client.nthreads().values()), 4)
        # Dask itself runs a dead worker's jobs again. Impure: it must not answer from an earlier run.
        executor, waiting = client.get_executor(pure=False), deque([job] for job in jobs)
        watch = _Watch(client, options)
        for (job,), future in _completed(executor, waiting, partial(_attempt, task, options), width, watch.look):
            if future.cancelled():
                raise ConnectionError(f"lost the scheduler at {options.scheduler}; go on with --resume")
            error = future.exception()
            yield job, Failure(type(error), describe(error)) if error else future.result()[0]


class _Watch:
    """A cluster without workers would keep its jobs waiting for ever. One that scales gets time to start some."""

    def __init__(self, client: Any, options: Namespace) -> None:
        self._client = client
        self._options = options
        self._empty_since: float | None = None

    def look(self) -> None:
        problem = f"the cluster at {self._options.scheduler} has no workers"
        if self._client.nthreads():
            self._empty_since = None
        elif self._empty_since is None:
            self._empty_since = time.monotonic()
            warn(f"{problem}; waiting up to {self._options.wait} s for one")
        elif time.monotonic() - self._empty_since >= self._options.wait:
            raise ConnectionError(f"{problem}; start some with `dask worker`, or give a longer --wait")


def _run_in_pool(
    new_pool: Callable[..., Executor], waiting: deque[list[Job]], attempt: Attempt, workers: int
) -> Generator[Result, None, list[Job]]:
    """Yield results until none waits or a worker dies, and return the jobs that were lost with it."""
    lost = []
    pool = new_pool(workers)
    try:
        for jobs, future in _completed(pool, waiting, attempt, 2 * workers):
            if isinstance(future.exception(), BrokenExecutor):
                lost += jobs
            else:
                yield from zip(jobs, future.result(), strict=True)
    except (KeyboardInterrupt, GeneratorExit):
        for worker in multiprocessing.active_children():  # or they would finish all that is queued
            worker.terminate()
        raise
    finally:
        pool.shutdown(cancel_futures=True)
    return lost


def _completed(
    executor: Executor, waiting: deque[list[Job]], attempt: Attempt, width: int, idle: Callable[[], None] = lambda: None
) -> Iterator[tuple[list[Job], Future[list[Any]]]]:
    """Keep `width` groups of jobs submitted, until none waits or the executor breaks."""
    running: dict[Future[list[Any]], list[Job]] = {}
    while True:
        with suppress(BrokenExecutor):
            while waiting and len(running) < width:
                future = executor.submit(attempt, waiting[0])
                running[future] = waiting.popleft()
        if not running:
            return
        while not (done := wait(running, _LOOK, FIRST_COMPLETED).done):
            idle()
        for future in done:
            yield running.pop(future), future


def _attempt(task: Task, options: Namespace, jobs: list[Job]) -> list[Any]:
    outcomes: list[Any] = []
    for job in jobs:
        try:
            outcomes.append(task(job, options))
        except Exception as error:  # whatever is wrong with one image, the rest must be finished
            outcomes.append(Failure(type(error), describe(error)))
    return outcomes


def _start_worker(threads: int) -> None:
    # Or each worker's kernels and PyTorch would take every core.
    keep_to(threads)
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    prepare_terminal()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
