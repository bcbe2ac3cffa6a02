"""Threads that wait for work. Waking one takes a tenth of the time that a new one needs to reach another core.

They are no `threading.Thread`s, whose start and clean-up can lose a Ctrl-C, or turn it into another error.
"""

import _thread
import os
from collections.abc import Callable
from queue import SimpleQueue

_PATIENCE = 1.0  # seconds that a fork waits for a thread to end


class _Crew:
    def __init__(self) -> None:
        self.forget()

    def forget(self) -> None:
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._alive: list[_thread.LockType] = []  # each is held until its thread ends

    def offer(self, jobs: list[Callable[[], None]]) -> None:
        """They must raise nothing. None is sure to be run soon, so the caller must be ready to do each itself."""
        while len(self._alive) < len(jobs):
            alive = _thread.allocate_lock()
            alive.acquire()
            _thread.start_new_thread(_serve, (self._jobs, alive))
            self._alive.append(alive)
        for job in jobs:
            self._jobs.put(job)

    def dismiss(self) -> None:
        jobs, alive = self._jobs, self._alive
        self.forget()
        jobs.put(None)
        for lock in alive:
            lock.acquire(timeout=_PATIENCE)


def _serve(jobs: SimpleQueue[Callable[[], None] | None], alive: _thread.LockType) -> None:
    while job := jobs.get():
        job()
        del job
    jobs.put(None)  # for the next thread
    alive.release()


CREW = _Crew()

if hasattr(os, "register_at_fork"):  # so that a fork meets none of them
    os.register_at_fork(before=CREW.dismiss, after_in_child=CREW.forget)
