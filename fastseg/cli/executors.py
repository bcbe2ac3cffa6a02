"""Running a batch's jobs, a few at a time, on local processes or on a Dask cluster."""

import multiprocessing
import os
import signal
import threading
from argparse import Namespace
from collections import deque
from collections.abc import Iterator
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
    waiting = deque(jobs)
    while waiting:
        # A dying worker takes along every job in its pool. Run alone, each shows whether it was to blame.
        lost: list[Job] = []
        yield from _run_in_pool(waiting, options, workers, lost)
        for job in lost:
            killers: list[Job] = []
            yield from _run_in_pool(deque([job]), options, 1, killers)
            if killers:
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
        for job, future in _completed(client.get_executor(pure=False), deque(jobs), options, width):
            if future.cancelled():
                raise ConnectionError(f"lost the scheduler at {options.scheduler}; go on with --resume")
            error = future.exception()
            yield job, describe(error) if error else future.result()


def _run_in_pool(waiting: deque[Job], options: Namespace, workers: int, lost: list[Job]) -> Iterator[Result]:
    pool = ProcessPoolExecutor(workers, initializer=_start_worker)
    try:
        for job, future in _completed(pool, waiting, options, 4 * workers):
            if isinstance(future.exception(), BrokenExecutor):
                lost.append(job)
            else:
                yield job, future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _completed(
    executor: Executor, waiting: deque[Job], options: Namespace, width: int
) -> Iterator[tuple[Job, Future[Outcome | str]]]:
    """Keep `width` jobs submitted, until none waits or the executor breaks."""
    running: dict[Future[Outcome | str], Job] = {}
    while True:
        with suppress(BrokenExecutor):
            while waiting and len(running) < width:
                future = executor.submit(_attempt, waiting[0], options)
                running[future] = waiting.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future


def _attempt(job: Job, options: Namespace) -> Outcome | str:
    try:
        return run_job(job, options)
    except Exception as error:  # whatever is wrong with one image, the rest must be finished
        return describe(error)


def _start_worker() -> None:
    prepare_terminal()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
