"""Speed-ups over the peers, each for the same job: the median of the cases' ratios."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numba
import numpy as np

import fastseg

from . import peers
from .datasets import BACKGROUND, OBJECT, Case
from .measure import once, typical
from .report import check, duration, figure, table
from .trials import ACDC, ATP, BOX, FUSED, GRAZ, LGC, METHODS, NUCLEI, THIN, ULTRASOUND, Task, Trials, marks
from .user import BRUSH_RADIUS, deepest_error

CORRECTIONS = 3  # on each photo

Timer = Callable[[], float]
Timers = Callable[[Case], Iterator[tuple[Timer, Case]]]
"""For a case: each call of ours to time, and the marks that the peer gets for it."""


class Race(NamedTuple):
    what: str
    task: Task
    timers: Timers
    peer: str
    is_whole: bool  # whether the peer's set-up counts, or its solver alone
    required: float


def solver_time(set_up: Callable[[Case], peers.Stages], case: Case, repeats: int = 3) -> float:
    return float(np.median([once(set_up(case)[0]) for _ in range(repeats)]))


@contextmanager
def one_thread() -> Iterator[None]:
    threads = numba.get_num_threads()
    numba.set_num_threads(1)
    try:
        yield
    finally:
        numba.set_num_threads(threads)


def _from_scratch(case: Case, method: str = FUSED, background: int | None = None) -> Iterator[tuple[Timer, Case]]:
    options = {"method": METHODS[method], "spacing": case.spacing, "background": background}
    yield partial(typical, fastseg.segment, case.image, **marks(case), **options), case


def _prepared(case: Case) -> Iterator[tuple[Timer, Case]]:
    yield partial(typical, fastseg.Segmenter(case.image).segment, case.scribbles), case


def _corrections(case: Case) -> Iterator[tuple[Timer, Case]]:
    """Short strokes in turn, each on the deepest error, so that every one needs a solve."""
    canvas = fastseg.Canvas(case.image, case.scribbles)
    truth = BACKGROUND + OBJECT - canvas.labels if case.truth is None else case.truth  # or else all is wrong

    def timer(*stroke: object) -> float:
        return float(np.median([once(copy.copy(canvas).stroke, *stroke) for _ in range(5)]))

    for _ in range(CORRECTIONS):
        point, label = deepest_error(canvas.labels, truth)
        stroke = [point, np.add(point, BRUSH_RADIUS)], label, BRUSH_RADIUS
        yield partial(timer, *stroke), replace(case, scribbles=canvas.scribbles)
        canvas.stroke(*stroke)


_on_ground = partial(_from_scratch, background=BACKGROUND)

RACES = [
    Race("`grabcut` from scratch", THIN, _from_scratch, peers.WATERSHED, False, 2),
    Race("`grabcut`, `Segmenter.segment`", THIN, _prepared, peers.WATERSHED, False, 5),
    Race("`grabcut`, a correction on a `Canvas`", THIN, _corrections, peers.WATERSHED, False, 8),
    Race("`graz` from scratch", GRAZ, _from_scratch, peers.WATERSHED, False, 2),
    Race("`nuclei` from scratch, a label for each", NUCLEI, _on_ground, peers.WATERSHED, False, 1),
    Race("`ultrasound` (128²) from scratch", ULTRASOUND, _on_ground, peers.WATERSHED, False, 0.7),
    Race("`grabcut` from scratch", THIN, _from_scratch, peers.HALF_CUT, True, 10),
    Race("`grabcut` from scratch", THIN, _from_scratch, peers.GRAPH_CUT, True, 70),
    Race("`grabcut` from a box", BOX, _from_scratch, peers.GRABCUT_BOX, True, 50),
    Race("`graz` from scratch", GRAZ, _from_scratch, peers.EXPANSION, True, 100),
    Race("`acdc` from scratch", ACDC, _from_scratch, peers.VOLUME_WATERSHED, True, 2),
    Race("ATP, `grabcut` from scratch", THIN, partial(_from_scratch, method=ATP), peers.GRAPH_CUT, True, 30),
    Race("LGC, `grabcut` from scratch", THIN, partial(_from_scratch, method=LGC), peers.GRAPH_CUT, True, 50),
]


def _peer_time(race: Race, case: Case) -> float:
    set_up = peers.PEERS[race.peer]
    if not race.is_whole:
        return solver_time(set_up, case)
    with peers.best_threads():
        return once(peers.labels_by, set_up, case)


def _times(race: Race, cases: Iterable[Case]) -> Iterator[tuple[float, float, float]]:
    """Case by case, so that a drift in the machine's speed reaches all three alike."""
    for case in cases:
        for timer, posed in race.timers(case):
            with one_thread():
                alone = timer()
            yield timer(), alone, _peer_time(race, posed)


def speed(trials: Trials) -> str:
    rows = []
    for race in RACES:
        ours, alone, theirs = np.transpose(list(_times(race, trials.cases(race.task))))
        ratios = np.median(theirs / ours), np.median(theirs / alone)
        check(f"{race.what}, against the {race.peer}", ratios[0], least=race.required)
        times = duration(np.median(ours)), race.peer, duration(np.median(theirs))
        rows.append([race.what, *times, *(f"{figure(ratio)}×" for ratio in ratios)])
    return table(["", "fastseg", "peer", "its time", "speed-up", "on one thread"], rows)
