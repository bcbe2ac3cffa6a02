"""Clocks and memory gauges."""

import subprocess
import sys
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from time import perf_counter
from typing import Any


def timed(call: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[Any, float]:
    """One call's result, and its seconds."""
    start = perf_counter()
    result = call(*arguments, **options)
    return result, perf_counter() - start


def once(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """Seconds for one call."""
    return timed(call, *arguments, **options)[1]


def typical(call: Callable[..., object], *arguments: Any, **options: Any) -> float:
    """Median seconds of five calls, or of as many as start within 0.15 s."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.15:
        times.append(once(call, *arguments, **options))
    return median(times)


@contextmanager
def tracing() -> Iterator[None]:
    """Count what Python, NumPy and Numba allocate from here on, in every thread."""
    tracemalloc.start()
    try:
        yield
    finally:
        tracemalloc.stop()


def peak_bytes(call: Callable[..., object], *arguments: Any) -> int:
    """The most that one call holds at a time, its result included."""
    with tracing():
        call(*arguments)
        return tracemalloc.get_traced_memory()[1]


def python(*arguments: object, **options: Any) -> str:
    """What a new interpreter prints."""
    command = [sys.executable, "-X", "utf8", *map(str, arguments)]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if process.returncode:
        raise RuntimeError(f"{' '.join(command)} failed:\n{process.stdout}{process.stderr}")
    sys.stderr.writelines(line for line in process.stderr.splitlines(keepends=True) if line.startswith("missed:"))
    return process.stdout
