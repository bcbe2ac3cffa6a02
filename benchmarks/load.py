"""The targets for large inputs, long sessions, threads and start-up."""

import os
import tracemalloc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import fastseg

from . import datasets, peers, user
from .datasets import BACKGROUND, Case
from .measure import once, peak_bytes, python, tracing, typical
from .report import Target, duration, figure, targets
from .speed import edit_times, solver_time, speed_up
from .trials import ATP, FUSED, LGC, METHODS, THIN, Trials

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


def load(trials: Trials) -> str:
    parts = (
        _large_photo(datasets.large_photo(trials.data)),
        _volume(),
        _cells(),
        _growth(),
        _session(trials.cases(THIN)[0]),
        _threads(trials),
        _start_up(),
    )
    return targets(target for part in parts for target in part)


def _memory(what: str, case: Case, required: int) -> Target:
    peak = peak_bytes(fastseg.segment, case.image, case.scribbles)
    return Target(what, peak / case.scribbles.size, required, unit=" B", at_most=True, detail=_megabytes(peak))


def _megabytes(count: float) -> str:
    return f"{figure(count / 1e6)} MB"


def _large_photo(case: Case) -> Iterator[Target]:
    watershed = solver_time(peers.opencv_watershed, case, 1)
    prepare = np.median([once(fastseg.Segmenter, case.image) for _ in range(3)])
    yield speed_up("24 MP: `Segmenter(image)`, against `cv2.watershed`", prepare, watershed, 2)
    yield speed_up("24 MP: `Canvas.stroke`, against `cv2.watershed`", edit_times(case, 50, 4)[1], watershed, 50)
    yield _memory("24 MP: peak memory from scratch, a pixel", case, 12)


def _volume() -> Iterator[Target]:
    case = datasets.scene((256, 256, 256))
    ours, theirs = (
        typical(fastseg.segment, case.image, case.scribbles),
        solver_time(peers.skimage_watershed, case, 1),
    )
    yield speed_up("256³ from scratch, against scikit-image's watershed", ours, theirs, 10)
    yield _memory("256³: peak memory from scratch, a voxel", case, 16)


def _cells() -> Iterator[Target]:
    case = datasets.cells()
    watershed = solver_time(peers.opencv_watershed, case)
    for name, scribbles, background in (
        ("background marks", case.scribbles, None),
        ("`background=0`", datasets.objects_only(case).scribbles, 0),
    ):
        segment = partial(fastseg.segment, case.image, scribbles, background=background)
        what = f"1,000 cells on 2048² with {name}"
        right = np.mean(np.maximum(segment(), BACKGROUND) == case.truth)
        yield speed_up(f"{what}, from scratch, against `cv2.watershed`", typical(segment), watershed, 1)
        yield Target(f"{what}: pixels right", 100 * right, 97, unit="%")


def _growth() -> Iterator[Target]:
    cases = [datasets.scene(shape) for shape in ((400, 600), (1265, 1897), (4000, 6000))]
    for name in (FUSED, ATP, LGC):
        segment = partial(fastseg.segment, method=METHODS[name])
        for what, gauge, show in (("time", typical, duration), ("memory", peak_bytes, _megabytes)):
            costs = np.array([gauge(segment, case.image, case.scribbles) for case in cases])
            worst, detail = max(costs[1:] / costs[:-1]), ", ".join(map(show, costs))
            yield Target(
                f"{name}: {what} at 0.24, 2.4 and 24 MP, the steeper step",
                worst,
                12,
                at_most=True,
                detail=detail,
            )


def _session(case: Case) -> Iterator[Target]:
    middle, slow = np.percentile(edit_times(case, 500)[0], (50, 99))
    what = "500 strokes, erasures and undos on a photo: 99th percentile over median"
    yield Target(what, slow / middle, 3, at_most=True, detail=f"{duration(slow)} over {duration(middle)}")

    small, held = datasets.scene((60, 80)), np.zeros(10_000)
    with tracing():
        canvas = fastseg.Canvas(small.image, small.scribbles, history_bytes=2**18)
        for step, (_, edit) in enumerate(user.edits(canvas, small, len(held))):
            edit()
            held[step] = tracemalloc.get_traced_memory()[0]
    early, late = held[2000:3000].max(), held[-1000:].max()
    what = "Memory after 10,000 edits over that after 3,000, with history full"
    yield Target(what, late / early, 1.05, at_most=True, detail=f"{_megabytes(late)} over {_megabytes(early)}")


def _threads(trials: Trials) -> Iterator[Target]:
    def work(case: Case) -> None:
        for _ in range(40):
            fastseg.segment(case.image, case.scribbles)

    def on_threads(count: int, cases: list[Case]) -> None:
        with ThreadPoolExecutor(count) as pool:
            list(pool.map(work, cases))

    photos = [case for case in trials.cases(THIN) if case.scribbles.shape == (480, 640)]
    for kind, pair in (("generated scenes", [datasets.scene((480, 640)) for _ in range(2)]), ("photos", photos[:2])):
        if len(pair) == 2:
            two, one = np.transpose([(once(on_threads, 2, pair), once(on_threads, 1, pair)) for _ in range(5)])
            yield speed_up(f"Two threads on two 640×480 {kind}, 40 times each, against one thread", two, one, 1.7)


def _start_up() -> Iterator[Target]:
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "photo.npy"), datasets.scene((480, 640)).image)
        Path(folder, "first.py").write_text(FIRST_RESULT)
        Path(folder, "trivial.py").write_text(TRIVIAL_RESULT)
        process = partial(once, python, cwd=folder, env={**os.environ, "NUMBA_CACHE_DIR": folder})
        compiling, _ = process("first.py"), process("trivial.py")
        ours, trivial = np.median([(process("first.py"), process("trivial.py")) for _ in range(5)], axis=0)
    what = "New process to first result, over one that loads a trivial cached Numba function"
    yield Target(what, ours / trivial, 1.5, at_most=True, detail=f"{duration(ours)} over {duration(trivial)}")
    yield Target("First ever result, compiling", compiling, 20, unit=" s", at_most=True)
