"""Fit the network. Each process makes its own lessons, and all take the same steps on the sum of their gradients."""

import gc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from multiprocessing.synchronize import Barrier
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

import fastseg
from fastseg.arrays import Array
from fastseg.compiling.lanes import LANES
from fastseg.methods.fused.matrices import MATRICES, REVISES
from fastseg.methods.fused.settings import TERMS
from fastseg.methods.fused.slots import SLOTS

from .chance import Chance
from .curriculum import MUST_NOT_FAIL
from .lessons import Lesson, Matrices, make_lessons
from .loss import assess
from .photos import Album
from .revisions import prior_lessons, stroke_lessons
from .soap import Soap
from .sources import Fresh, Source

PROCESSES = 2
"""Fixed, since the result depends on it."""

_GAINS = {"state": 0.4, "group": 0.4, "cost": 0.3, "verdict": 0.3, "label": 0.5, "pace": 0.1}  # at the start
_WARM_UP = 100  # steps
_COOLING = 0.7  # the share of the steps over which the rate falls to 0
_MOST_NORM = 2.5  # of one lesson's gradient
_WORK_PER_STEP = 36_000  # in candidates, for each process
_WORK_PER_LESSON = 2500  # besides its candidates
_WORK_PER_STROKE = 4000
_WITH_BOXES = 1.7  # times the work
_MOST_WEIGHTS = 2**16


def share_of_rate(step: int, steps: int, warm_up: int) -> float:
    """It rises to 1 over the first steps, and falls to 0 by the last."""
    return min((step + 1) / warm_up, 1, (1 - step / steps) / _COOLING)


@dataclass(frozen=True)
class Stage:
    """Every round adds lessons, whose users correct the network as it then is, and learns from all of the stage's."""

    rounds: int
    pictures: int  # for each round and process
    steps: int  # for each round
    rate: float
    shaky: float  # an easy lesson with a lower IoU comes up once more from then on,
    most_repeats: int  # up to this many times
    is_tied: bool  # whether all kinds of task share their weights
    misses: Mapping[str, float]  # see `assess`
    teach: Callable[[Chance, Source, Matrices], list[Lesson]] | None = None  # in place of `make_lessons`
    kinds: tuple[str, ...] = ()  # then the only kinds of task to fit
    odd_settings: float = 0.05  # the share of lessons on which one setting is not 1

    def fits(self, kind: str) -> bool:
        return kind in self.kinds if self.kinds else kind not in REVISES

    def scaled(self, effort: float) -> "Stage":
        return replace(self, pictures=ceil(effort * self.pictures), steps=ceil(effort * self.steps))

    def rate_at(self, step: int) -> float:
        return self.rate * share_of_rate(step, self.rounds * self.steps, _WARM_UP)


# In a photo, a young network mostly leaves parts of an object out.
_BOLD = {"photo": 4.5, "pasted": 2.5}
_EVEN = {"photo": 2.0, "pasted": 1.2}

_REVISING = Stage(rounds=0, pictures=0, steps=0, rate=0.004, shaky=0.85, most_repeats=3, is_tied=False, misses={})

STAGES = (
    Stage(rounds=8, pictures=1200, steps=3600, rate=0.005, shaky=0.92, most_repeats=8, is_tied=True, misses=_BOLD),
    Stage(rounds=3, pictures=1400, steps=2800, rate=0.003, shaky=0.85, most_repeats=3, is_tied=False, misses=_BOLD),
    Stage(rounds=1, pictures=1600, steps=2400, rate=0.0015, shaky=0.88, most_repeats=4, is_tied=False, misses=_EVEN),
    replace(_REVISING, rounds=4, pictures=1100, steps=2600, teach=prior_lessons, kinds=("prior",)),
    replace(_REVISING, rounds=8, pictures=600, steps=2000, teach=stroke_lessons, kinds=("stroke", "stroke in volume")),
)
"""One network is drilled in the easy scenes. It becomes one for each kind of task, and those learn some caution.

From them start the ones that revise drafts.
"""


def fit(folder: Path, effort: float, seed: int) -> dict[str, Array]:
    """The default method's matrices, from the pictures in `folder` and generated scenes."""
    source, matrices = Fresh(Album(folder)), fresh_matrices(Chance(seed))
    for index, stage in enumerate(STAGES):
        matrices = fit_stage(source, stage.scaled(effort), seed * len(STAGES) + index, _started(matrices, stage.kinds))
    return matrices


def fit_stage(source: Source, stage: Stage, seed: int, matrices: Matrices) -> dict[str, Array]:
    """The matrices, improved."""
    barrier = torch.multiprocessing.get_context("spawn").Barrier(PROCESSES)
    gradients = torch.zeros(2, PROCESSES, _MOST_WEIGHTS).share_memory_()  # used in turns, so one barrier is enough
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "matrices.npz")
        np.savez(path, allow_pickle=False, **matrices)
        torch.multiprocessing.spawn(_work, (source, stage, seed, path, gradients, barrier), PROCESSES)
        with np.load(path) as improved:
            return dict(improved)


def keep_to_one_core() -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)


def _work(rank: int, source: Source, stage: Stage, seed: int, path: Path, gradients: Tensor, barrier: Barrier) -> None:
    keep_to_one_core()
    student = _Student(Chance(seed, rank + 1), stage, dict(np.load(path)))
    progress = tqdm(total=stage.rounds * stage.steps, disable=rank > 0, mininterval=10, smoothing=0)
    for turn in range(stage.rounds):
        matrices = student.arrays()
        teach = stage.teach or partial(make_lessons, corrects=turn > 0 or not stage.is_tied)
        for picture in range(stage.pictures):
            student.take(teach(Chance(seed, rank, turn + 1, picture), source, matrices))
        gc.freeze()  # the lessons stay, and looking through them again and again is slow
        for step in range(turn * stage.steps, (turn + 1) * stage.steps):
            own = student.gradient()
            shared = gradients[step % 2, :, : len(own)]
            shared[rank] = own
            barrier.wait()
            student.learn(shared.sum(dim=0).numpy(), stage.rate_at(step))
            progress.set_postfix(iou=f"{student.iou:.3f}", refresh=False)
            progress.update()
    if rank == 0:
        np.savez(path, allow_pickle=False, **student.arrays())


def _kind_of(name: str) -> str:
    return name.rpartition(": ")[0]


def _started(matrices: dict[str, Array], kinds: Sequence[str]) -> dict[str, Array]:
    """The matrices, with those of some `kinds` as copies of the ones that they revise, blind as yet to the draft."""
    started = dict(matrices)
    for name, own in matrices.items():
        kind = _kind_of(name)
        source = matrices.get(REVISES[kind] + name.removeprefix(kind)) if kind in kinds else None
        if source is not None:
            started[name] = np.pad(source, ((0, len(own) - len(source)), (0, 0)))
    return started


def _tied_name(name: str) -> str:
    """The name under which all kinds of task share a matrix. After more rounds, the verdict cannot be shared."""
    return name if name == "boxes: verdict" or _kind_of(name) in REVISES else name.split(": ")[-1]


def fresh_matrices(chance: Chance) -> dict[str, Array]:
    """The same for all kinds of task."""
    forms = {_tied_name(name): form for name, form in MATRICES.items()}
    shared = {name: fresh_matrix(chance, name, *form) for name, form in forms.items()}
    return {name: shared[_tied_name(name)] for name in MATRICES}


def fresh_matrix(chance: Chance, name: str, inputs: int, has_offset: bool) -> Array:
    gain = _GAINS.get(name.split(": ")[-1].split()[0], 1)
    matrix = chance.noise((inputs + has_offset, LANES)) * np.float32(gain / inputs**0.5)
    # Costs start at many scales, so that some lanes spread near and some far.
    matrix[inputs:] = np.linspace(0, -4, LANES) if name == "cost" else 0
    return matrix


def _work_of(lesson: Lesson) -> float:
    draft = lesson.prompts.draft
    if draft and not draft.is_rough:
        return _WORK_PER_STROKE
    work = _WORK_PER_LESSON + len(lesson.graph.size) * min(len(lesson.counts), SLOTS) + len(lesson.graph.area) / 3
    return work * (_WITH_BOXES if lesson.prompts.fences or draft else 1)


class _Student:
    def __init__(self, chance: Chance, stage: Stage, start: dict[str, Array]) -> None:
        self._chance, self._stage = chance, stage
        self._lessons: list[Lesson] = []
        self._repeats: dict[int, int] = {}
        key = _tied_name if stage.is_tied else str
        distinct = {
            key(name): torch.tensor(matrix, requires_grad=stage.fits(_kind_of(name))) for name, matrix in start.items()
        }
        self._matrices = {name: distinct[key(name)] for name in start}
        self._weights = [matrix for matrix in distinct.values() if matrix.requires_grad]
        self._optimisers = [Soap(matrix.detach().numpy()) for matrix in self._weights]
        self._default = fastseg.Fused()
        self.iou = 0.0
        """A running mean."""

    def arrays(self) -> dict[str, Array]:
        return {name: matrix.detach().numpy() for name, matrix in self._matrices.items()}

    def take(self, lessons: list[Lesson]) -> None:
        self._lessons += lessons

    def gradient(self) -> Tensor:
        """Summed over about as much work in every process, so that none waits long."""
        total, work = torch.zeros(sum(matrix.numel() for matrix in self._weights)), 0.0
        while work < _WORK_PER_STEP:
            lesson = self._lessons[self._chance.integers(len(self._lessons))]
            work += _work_of(lesson)
            outcome = assess(self._matrices, lesson, self._some_method(), self._stage.misses, self._chance)
            parts = torch.autograd.grad(outcome.loss, self._weights, materialize_grads=True)
            own = torch.cat([part.reshape(-1) for part in parts])
            total += own * (_MOST_NORM / own.norm().clamp(min=_MOST_NORM))
            self._note(lesson, outcome.iou)
        if not total.isfinite().all():
            raise FloatingPointError("a gradient is not finite")
        return total

    def learn(self, gradient: Array, rate: float) -> None:
        used = 0
        for matrix, optimiser in zip(self._weights, self._optimisers, strict=True):
            own = gradient[used : (used := used + matrix.numel())]
            if own.any():  # a step may bring no lesson of its kind
                optimiser.step(own.reshape(matrix.shape).astype(float), rate)

    def _some_method(self) -> fastseg.Fused:
        """Now and then with another setting, so that the settings mean something to the network."""
        if not self._chance.happens(self._stage.odd_settings):
            return self._default
        term = self._chance.pick({term: 1 for term in TERMS if term not in ("ranking", "smoothness")})
        settings: dict[str, Any] = {term: self._chance.pick({0: 2, self._chance.scale(0.1, 30): 2})}
        return fastseg.Fused(**settings)

    def _note(self, lesson: Lesson, iou: float) -> None:
        self.iou += (iou - self.iou) / 2000
        repeats = self._repeats.get(id(lesson), 0)
        if lesson.subject in MUST_NOT_FAIL and iou < self._stage.shaky and repeats < self._stage.most_repeats:
            self._repeats[id(lesson)] = repeats + 1
            self._lessons.append(lesson)
