"""Running a batch's jobs, a few at a time, on local processes or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from argparse import Namespace
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from typing import Any

from .job import Job, Outcome, run_job
from .messages import describe, prepare_terminal

Result = tuple[Job, Outcome | str]
"""A job and its outcome, or why it failed."""


def run_locally(jobs: list[Job], options: Namespace) -> Iterator[Result]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    workers = min(options.workers or cores or 1, len(jobs))
    # Handing over a job costs a twentieth of doing a small one, so a long batch hands over several at once.
    size = min(8, 1 + len(jobs) // (32 * workers or 1))
    waiting = deque(jobs[start : start + size] for start in range(0, len(jobs), size))
    while waiting:
        # A dying worker takes along every job in its pool. Run alone, each shows whether it was to blame.
        for job in (yield from _run_in_pool(waiting, options, workers)):
            if (yield from _run_in_pool(deque([[job]]), options, 1)):
                yield job, "its worker died, perhaps for lack of memory"


def run_on_cluster(jobs: list[Job], options: Namespace) -> Iterator[Result]:
    try:
        from distributed import Client
    except ImportError as error:
        raise ImportError("--scheduler needs Dask: pip install distributed") from error

    prepare_terminal()  # importing Dask resets its logging
    return _run_on(Client(options.scheduler, set_as_default=False), jobs, options)


def _run_on(client: Any, jobs: list[Job], options: Namespace) -> Iterator[Result]:
    with client:
        width = options.workers or 2 * max(sum(client.nthreads().values()), 4)
        # Dask itself runs a dead worker's jobs again. Impure: it must not answer from an earlier run.
        executor, waiting = client.get_executor(pure=False), deque([job] for job in jobs)
        for (job,), future in _completed(executor, waiting, options, width):
            if future.cancelled():
                raise ConnectionError(f"lost the scheduler at {options.scheduler}; go on with --resume")
            error = future.exception()
            yield job, describe(error) if error else future.result()[0]


def _run_in_pool(waiting: deque[list[Job]], options: Namespace, workers: int) -> Generator[Result, None, list[Job]]:
    """Yield results until none waits or a worker dies, and return the jobs that were lost with it."""
    lost = []
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        for jobs, future in _completed(pool, waiting, options, 2 * workers):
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
    executor: Executor, waiting: deque[list[Job]], options: Namespace, width: int
) -> Iterator[tuple[list[Job], Future[list[Outcome | str]]]]:
    """Keep `width` groups of jobs submitted, until none waits or the executor breaks."""
    running: dict[Future[list[Outcome | str]], list[Job]] = {}
    while True:
        with suppress(BrokenExecutor):
            while waiting and len(running) < width:
                future = executor.submit(_attempt, waiting[0], options)
                running[future] = waiting.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _attempt(jobs: list[Job], options: Namespace) -> list[Outcome | str]:
    outcomes: list[Outcome | str] = []
    for job in jobs:
        try:
            outcomes.append(run_job(job, options))
        except Exception as error:  # whatever is wrong with one image, the rest must be finished
            outcomes.append(describe(error))
    return outcomes


def _start_worker() -> None:
    prepare_terminal()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
