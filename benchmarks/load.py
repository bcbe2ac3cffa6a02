"""Large inputs, long sessions, threads and start-up."""

import os
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numba
import numpy as np

import fastseg
from fastseg.arrays import Array

from . import datasets, peers, user
from .datasets import Case
from .measure import once, peak_bytes, python, tracing, typical
from .report import Figure, duration, figure, figures, ratio
from .speed import solver_time
from .trials import THIN, Trials

FIRST_RESULT = """
import numpy as np
import fastseg

scribbles = np.zeros((480, 640), np.uint8)
scribbles[100, 100:200], scribbles[400, 400:500] = 1, 2
fastseg.segment(np.load("photo.npy"), scribbles)
"""
TRIVIAL_RESULT = """
import numba

@numba.njit(cache=True)
def increment(number):
    return number + 1

increment(1)
"""


def large(trials: Trials) -> str:
    return figures([*_large_photo(datasets.large_photo(trials.data)), *_volume(), *_cells()])


def load(trials: Trials) -> str:
    photo = trials.cases(THIN)[0]
    parts = _layouts(datasets.large_photo(trials.data)), _growth(), _session(photo), _threads(trials), _start_up()
    return figures(result for part in parts for result in part)


def _memory(what: str, case: Case, most: int) -> Figure:
    peak = peak_bytes(fastseg.segment, case.image, case.scribbles)
    return Figure(what, peak / case.scribbles.size, _megabytes(peak), " bytes", most=most)


def _megabytes(count: float) -> str:
    return f"{figure(count / 1e6)} MB"


def _in_turns(*calls: Callable[[], object]) -> Array:
    """The median seconds of each."""
    return np.median([[once(call) for call in calls] for _ in range(5)], axis=0)


def _large_photo(case: Case) -> Iterator[Figure]:
    [ours] = _in_turns(partial(fastseg.segment, case.image, case.scribbles))
    watershed = solver_time(peers.opencv_watershed, case, 1)
    yield ratio("24 MP from scratch, speed-up over `cv2.watershed`", watershed, ours, least=2)
    yield _memory("24 MP from scratch, peak memory a pixel", case, 12)


def _volume() -> Iterator[Figure]:
    case = datasets.scene((256, 256, 256))
    [ours] = _in_turns(partial(fastseg.segment, case.image, case.scribbles))
    watershed = solver_time(peers.skimage_watershed, case, 1)
    yield ratio("256³ from scratch, speed-up over scikit-image's watershed", watershed, ours, least=10)
    yield _memory("256³ from scratch, peak memory a voxel", case, 16)


def _cells() -> Iterator[Figure]:
    case = datasets.cells()
    segment = partial(fastseg.segment, case.image, case.scribbles)
    watershed = solver_time(peers.opencv_watershed, case)
    yield ratio("1,000 cells on 2048², speed-up over `cv2.watershed`", watershed, typical(segment), least=1)
    yield Figure("1,000 cells on 2048², pixels right", 100 * np.mean(segment() == case.truth), unit="%", least=97)


def _layouts(case: Case) -> Iterator[Figure]:
    image, (height, width) = case.image, case.scribbles.shape
    rows, columns = np.ogrid[:height, :width]
    segment = partial(fastseg.segment, scribbles=case.scribbles)
    calls = {
        "with a `mask`": partial(segment, image, mask=np.hypot(rows / height - 0.5, columns / width - 0.5) < 0.55),
        "channels first": partial(segment, np.moveaxis(image, -1, 0).copy(), channel_axis=0),
        "as a view of BGR": partial(segment, image[..., ::-1].copy()[..., ::-1]),
    }
    plain, *others = _in_turns(partial(segment, image), *calls.values())
    for name, seconds in zip(calls, others, strict=True):
        yield ratio(f"24 MP {name}, over the plain call", seconds, plain, most=1.5)

    with TemporaryDirectory() as folder:
        path = str(Path(folder, "overlay.png"))
        write = partial(fastseg.write_overlay, path, image, segment(image))
        write()
        times = _in_turns(write, partial(cv2.imwrite, path, cv2.imread(path)))
    yield ratio("24 MP `write_overlay`, over `cv2.imwrite` of the same PNG", *times, most=1.5)


def _growth() -> Iterator[Figure]:
    cases = [datasets.scene(shape) for shape in ((400, 600), (1265, 1897), (4000, 6000))]
    for what, gauge, show in (("Time", typical, duration), ("Memory", peak_bytes, _megabytes)):
        costs = np.array([gauge(fastseg.segment, case.image, case.scribbles) for case in cases])
        steps, detail = costs[1:] / costs[:-1], ", ".join(map(show, costs))
        yield Figure(f"{what} at 0.24, 2.4 and 24 MP, the steeper step", max(steps), detail, most=12)


def _session(case: Case) -> Iterator[Figure]:
    canvas = fastseg.Canvas(case.image, case.scribbles)
    middle, slow = np.percentile([once(edit) for _, edit in user.edits(canvas, case, 500)], (50, 99))
    yield ratio("500 random edits of a photo, the 99th percentile over the median", slow, middle, most=3)

    small, held = datasets.scene((60, 80)), np.zeros(10_000)
    with tracing():
        canvas = fastseg.Canvas(small.image, small.scribbles, history_bytes=2**18)
        for step, (_, edit) in enumerate(user.edits(canvas, small, len(held))):
            edit()
            held[step] = tracemalloc.get_traced_memory()[0]
    early, late = held[2000:3000].max(), held[-1000:].max()
    what = "Memory after 10,000 edits over that after 3,000, with history full"
    yield Figure(what, late / early, f"{_megabytes(late)} over {_megabytes(early)}", most=1.05)


def _threads(trials: Trials) -> Iterator[Figure]:
    cores, case = numba.get_num_threads(), trials.cases(THIN)[0]

    def serve(threads: int, each: int = cores) -> None:
        with ThreadPoolExecutor(threads, initializer=numba.set_num_threads, initargs=[each]) as pool:
            list(pool.map(lambda _: fastseg.segment(case.image, case.scribbles), range(80)))

    one, all_cores, held = _in_turns(partial(serve, 1, 1), partial(serve, cores), partial(serve, cores, 1))
    yield ratio("80 photos on a thread for each core, speed-up over one core", one, all_cores, least=1.7)
    yield ratio("The same, over a server whose threads may borrow no core", all_cores, held, most=1.05)


def _start_up() -> Iterator[Figure]:
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "photo.npy"), datasets.scene((480, 640)).image)
        Path(folder, "first.py").write_text(FIRST_RESULT)
        Path(folder, "trivial.py").write_text(TRIVIAL_RESULT)
        process = partial(python, cwd=folder, env={**os.environ, "NUMBA_CACHE_DIR": folder})
        compiling = once(process, "first.py")
        process("trivial.py")
        times = _in_turns(partial(process, "first.py"), partial(process, "trivial.py"))
        rest = once(process, "-m", "fastseg", "warmup")
    yield ratio("A new process's first result, over loading a trivial Numba function", *times, most=1.5)
    yield Figure("The first result with an empty cache", compiling, unit=" s", most=20)
    yield Figure("`fastseg warmup` after that", rest, unit=" s")
