"""Runs of each contestant on each task. A run happens once, and gives both its score and its times."""

import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed

import fastseg
from fastseg.arrays import Array

from . import datasets, peers, scores
from .datasets import OBJECT, Case

FUSED, ATP, LGC, NARROW_LGC = "Fused", "ATP", "LGC", "LGC(kernel_width=0.15)"
METHODS = {
    FUSED: fastseg.Fused(),
    ATP: fastseg.ATP(),
    LGC: fastseg.LGC(),
    NARROW_LGC: fastseg.LGC(kernel_width=0.15),
}


@dataclass(frozen=True)
class Task:
    title: str
    folder: str
    peers: tuple[str, ...]
    strokes: str = "scribbles"
    score: Callable[[Array, Array], float] = scores.iou


_PHOTO_PEERS = peers.WATERSHED, peers.GRABCUT, peers.GRAPH_CUT, peers.HALF_CUT, peers.FRAMED_CUT
THIN = Task("`grabcut`, thin strokes", "grabcut", (*_PHOTO_PEERS, peers.WALKER))
DETAILED = replace(THIN, title="`grabcut`, detailed strokes", strokes="scribbles-detailed")
VOC = Task("`voc`", "voc", _PHOTO_PEERS)
GRAZ = Task("`graz` (Dice)", "graz", (peers.WATERSHED, peers.EXPANSION), score=scores.dice)
ACDC = Task("`acdc`", "acdc", (peers.WALKER, peers.VOLUME_WATERSHED))
OBJECT_ALONE = Task("`grabcut`, thin object strokes alone", "grabcut", ())
BOX = Task("`grabcut`, box alone", "grabcut", (peers.GRABCUT_BOX,))
TASKS = THIN, DETAILED, VOC, GRAZ, ACDC, OBJECT_ALONE, BOX
NUCLEI = Task("`nuclei`", "nuclei", ())
ULTRASOUND = Task("`ultrasound`", "ultrasound", ())


class Results(NamedTuple):
    """For each case: seconds from scratch and in the solver alone, the score and the boundary F-score."""

    whole: Array
    solve: Array
    score: Array
    boundary: Array


def marks(case: Case) -> dict[str, Any]:
    """The arguments that hand a case's marks to fastseg."""
    return {"scribbles": None, "boxes": {OBJECT: case.box}} if case.box else {"scribbles": case.scribbles}


def fastseg_stages(method: Any, case: Case) -> peers.Stages:
    segmenter = fastseg.Segmenter(case.image, method=method, spacing=case.spacing)
    return peers.returning(partial(segmenter.segment, **marks(case)))


def run(set_up: Callable[[Case], peers.Stages], task: Task, case: Case) -> tuple[float, ...]:
    with warnings.catch_warnings(action="ignore"):  # the random walker and the GMMs often stop short
        start = perf_counter()
        solve, read = set_up(case)
        ready = perf_counter()
        solve()
        solved = perf_counter()
        labels = read()
        times = perf_counter() - start, solved - ready
    if case.truth is None:
        return *times, np.nan, np.nan
    return *times, task.score(labels, case.truth), scores.boundary_f(labels, case.truth)


@dataclass
class Trials:
    """The cases and results of one run of the benchmarks. Without `data`, built-in images stand in."""

    data: Path | None
    limit: int | None
    patience: float
    docs: Path
    _cases: dict[Task, list[Case]] = field(default_factory=dict)
    _results: dict[tuple[Task, Any], Results] = field(default_factory=dict)

    def cases(self, task: Task) -> list[Case]:
        if task not in self._cases:
            cases = self._load(task)
            cases = [case for case in cases if case.box] if task is BOX else [replace(case, box=None) for case in cases]
            self._cases[task] = [
                datasets.objects_only(case) if task is OBJECT_ALONE else case for case in cases[: self.limit]
            ]
        return self._cases[task]

    def _load(self, task: Task) -> list[Case]:
        if self.data:
            return datasets.load(self.data, task.folder, task.strokes)
        if task is ACDC:
            return [datasets.scene((10, 256, 216), 4)]
        stand_ins = {GRAZ: ((391, 625), 4), NUCLEI: ((256, 256), 25), ULTRASOUND: ((128, 128), 2)}
        return [datasets.scene(*stand_ins[task])] if task in stand_ins else datasets.builtin()

    def results(self, task: Task, contestant: Any) -> Results:
        """Of a peer or a method by name, or of a method's settings."""
        contestant = METHODS.get(contestant, contestant)
        if (task, contestant) not in self._results:
            is_peer = contestant in peers.PEERS
            set_up = peers.PEERS[contestant] if is_peer else partial(fastseg_stages, contestant)
            pool = Parallel(-1 if is_peer and task is not THIN else 1)
            with peers.best_threads() if is_peer else nullcontext():
                runs = pool(delayed(run)(set_up, task, case) for case in self.cases(task))
            self._results[task, contestant] = Results(*np.transpose(runs))
        return self._results[task, contestant]
