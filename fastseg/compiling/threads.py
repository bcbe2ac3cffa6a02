"""Serial kernels on bands of the work, run from ordinary threads.

Numba's own `parallel=True` aborts on concurrent calls or after `fork`, depending on its threading layer.
"""

import threading
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Any, TypeVar

import numba

from ..arrays import Array
from .crew import CREW

Result = TypeVar("Result")

PIXELS_PER_THREAD = 500_000
"""A large job gets a thread for each such share. A pixel stands for about a nanosecond of work."""

LEAST_SHARED = 75_000
"""From here a smaller job gets a second thread, if a core is idle. Below it, the handover costs what it saves."""

_LATELY = 0.05  # seconds for which a thread that has called is taken to need a core

_latest_calls: dict[int, float] = {}  # by thread


def thread_limit() -> int:
    # get_num_threads() would start the threading layer. Until that has started, nobody has set a number.
    try:
        numba.threading_layer()
    except ValueError:
        return numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    return numba.get_num_threads()


def keep_to(threads: int) -> None:
    """Lower this process's limit. Unlike `numba.set_num_threads`, that starts no threading layer."""
    numba.config.NUMBA_NUM_THREADS = min(thread_limit(), threads)  # type: ignore[attr-defined]


def _callers() -> int:
    """How many threads are at work in this library, this one included."""
    now = _latest_calls[threading.get_ident()] = monotonic()
    if len(_latest_calls) > 1:
        for thread, time in _latest_calls.copy().items():
            if now - time > _LATELY:
                _latest_calls.pop(thread, None)
    return len(_latest_calls)


def _threads_for(pixels: int) -> int:
    limit, callers = thread_limit(), _callers()
    if pixels >= 2 * PIXELS_PER_THREAD:
        return min(limit, pixels // PIXELS_PER_THREAD)
    return 2 if 2 * callers <= limit else 1


def in_bands(
    work: Callable[..., Result], *arguments: Any, count: int, pixels: int, totals: Array | None = None
) -> list[Result]:
    """Call `work(*arguments, start, stop)` on bands that cover range(count), a job of about `pixels`.

    If its steps are unequal, the running `totals` of their costs make the bands even.
    """
    if pixels < LEAST_SHARED or (threads := min(_threads_for(pixels), count)) < 2:
        return [work(*arguments, 0, count)]
    cuts = [count * band // threads for band in range(threads + 1)]
    if totals is not None:
        cuts[1:-1] = totals.searchsorted([totals[-1] * band // threads for band in range(1, threads)], "right").tolist()
    return _share([partial(work, *arguments, cuts[band], cuts[band + 1]) for band in range(threads)])


def side_by_side(first: Callable[[], Any], second: Callable[[], Any], pixels: int) -> list[Any]:
    """The results of two calls, which together are a job of about `pixels`. The `second` should be mostly a kernel."""
    if pixels < LEAST_SHARED or _threads_for(pixels) < 2:
        return [first(), second()]
    return _share([first, second])


def _share(calls: list[Callable[[], Any]]) -> list[Any]:
    bands = [_Band(call) for call in calls]
    try:
        CREW.offer([band.run_aside for band in bands[1:]])
        return [band.result() for band in bands]
    except BaseException:
        _call_off(bands)
        raise


class _Band:
    """A call that runs once, on whichever thread comes to it first."""

    def __init__(self, call: Callable[[], Any]) -> None:
        self._call: Callable[[], Any] | None = call
        self._running = threading.RLock()
        self._result: Any = None
        self._error: BaseException | None = None

    def run_aside(self) -> None:
        with self._running:
            try:
                self._run()
            except BaseException as error:
                self._error = error

    def result(self) -> Any:
        with self._running:
            self._run()
        if self._error is not None:
            raise self._error
        return self._result

    def call_off(self) -> None:
        with self._running:
            self._call = None

    def _run(self) -> None:
        call = self._call
        self._call = None
        if call is not None:
            self._result = call()


def _call_off(bands: list[_Band]) -> None:
    """Wait for the bands that have begun, through any further Ctrl-C: they write to the caller's arrays."""
    while bands:
        try:
            bands[-1].call_off()
            bands.pop()
        except KeyboardInterrupt:
            continue
