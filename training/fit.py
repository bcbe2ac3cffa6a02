"""Fit the network. Each process makes its own lessons, and all take the same steps on the sum of their gradients."""

import gc
from dataclasses import dataclass
from multiprocessing.synchronize import Barrier
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor
from tqdm import tqdm

import fastseg
from fastseg.arrays import Array
from fastseg.compiling.lanes import LANES
from fastseg.methods.fused.network import MATRICES
from fastseg.methods.fused.settings import TERMS
from fastseg.methods.fused.slots import SLOTS

from .chance import Chance
from .curriculum import MUST_NOT_FAIL
from .lessons import Lesson, make_lessons
from .loss import assess
from .photos import Album
from .soap import Soap

PROCESSES = 2
"""Fixed, since the result depends on it."""

_GAINS = {"state": 0.4, "group": 0.4, "cost": 0.3, "verdict": 0.3, "label": 0.5, "pace": 0.1}  # at the start
_WARM_UP = 100  # steps
_COOLING = 0.7  # the share of the steps over which the rate falls to 0
_MOST_NORM = 2.5  # of one lesson's gradient
_ODD_SETTINGS = 0.05  # the share of lessons on which one setting is not 1
_WORK_PER_STEP = 36_000  # in candidates, for each process
_WORK_PER_LESSON = 2500  # besides its candidates
_WITH_BOXES = 1.7  # times the work
_SHAKY = 0.92  # an easy lesson with a lower IoU comes up more often from then on
_MOST_REPEATS = 8
_MOST_WEIGHTS = 2**16


@dataclass(frozen=True)
class Plan:
    """Every round adds lessons, whose users correct the network as it then is, and learns from all so far."""

    seed: int = 0
    rounds: int = 8
    pictures: int = 1200  # for each round and process
    steps: int = 3600  # for each round
    rate: float = 0.005

    def rate_at(self, step: int) -> float:
        left = 1 - step / (self.rounds * self.steps)
        return self.rate * min((step + 1) / _WARM_UP, 1, left / _COOLING)


def fit(folder: Path, plan: Plan, output: Path) -> None:
    """Fit on the pictures in `folder` and on generated scenes, and save the matrices."""
    barrier = torch.multiprocessing.get_context("spawn").Barrier(PROCESSES)
    gradients = torch.zeros(2, PROCESSES, _MOST_WEIGHTS).share_memory_()  # used in turns, so one barrier is enough
    torch.multiprocessing.spawn(_work, (folder, plan, output, gradients, barrier), PROCESSES)


def _work(rank: int, folder: Path, plan: Plan, output: Path, gradients: Tensor, barrier: Barrier) -> None:
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(0)
    album, student = Album(folder), _Student(Chance(plan.seed, rank + 1), plan.seed)
    progress = tqdm(total=plan.rounds * plan.steps, disable=rank > 0, mininterval=10, smoothing=0)
    for turn in range(plan.rounds):
        method = fastseg.Fused(matrices=student.arrays())
        for picture in range(plan.pictures):
            student.take(make_lessons(Chance(plan.seed, rank, turn + 1, picture), album, method, corrects=turn > 0))
        gc.freeze()  # the lessons stay, and looking through them again and again is slow
        for step in range(turn * plan.steps, (turn + 1) * plan.steps):
            own = student.gradient()
            shared = gradients[step % 2, :, : len(own)]
            shared[rank] = own
            barrier.wait()
            student.learn(shared.sum(dim=0).numpy(), plan.rate_at(step))
            progress.set_postfix(iou=f"{student.iou:.3f}", refresh=False)
            progress.update()
    if rank == 0:
        np.savez(output, allow_pickle=False, **student.arrays())


def fresh_matrices(chance: Chance) -> dict[str, Tensor]:
    matrices = {}
    for name, (inputs, has_offset) in MATRICES.items():
        matrix = chance.noise((inputs + has_offset, LANES)) * np.float32(_GAINS.get(name.split()[0], 1) / inputs**0.5)
        # Costs start at many scales, so that some lanes spread near and some far.
        matrix[inputs:] = np.linspace(0, -4, LANES) if name == "cost" else 0
        matrices[name] = torch.from_numpy(matrix).requires_grad_()
    return matrices


def _work_of(lesson: Lesson) -> float:
    work = _WORK_PER_LESSON + len(lesson.graph.size) * min(len(lesson.counts), SLOTS) + len(lesson.graph.area) / 3
    return work * (_WITH_BOXES if lesson.prompts.fences else 1)


class _Student:
    def __init__(self, chance: Chance, seed: int) -> None:
        self._chance = chance
        self._lessons: list[Lesson] = []
        self._repeats: dict[int, int] = {}
        self._matrices = fresh_matrices(Chance(seed))
        self._optimisers = [Soap(matrix) for matrix in self.arrays().values()]
        self._default = fastseg.Fused()
        self.iou = 0.0
        """A running mean."""

    def arrays(self) -> dict[str, Array]:
        return {name: matrix.detach().numpy() for name, matrix in self._matrices.items()}

    def take(self, lessons: list[Lesson]) -> None:
        self._lessons += lessons

    def gradient(self) -> Tensor:
        """Summed over about as much work in every process, so that none waits long."""
        total, work = torch.zeros(sum(matrix.numel() for matrix in self._matrices.values())), 0.0
        while work < _WORK_PER_STEP:
            lesson = self._lessons[self._chance.integers(len(self._lessons))]
            work += _work_of(lesson)
            outcome = assess(self._matrices, lesson, self._some_method())
            parts = torch.autograd.grad(outcome.loss, list(self._matrices.values()), materialize_grads=True)
            own = torch.cat([part.reshape(-1) for part in parts])
            total += own * (_MOST_NORM / own.norm().clamp(min=_MOST_NORM))
            self._note(lesson, outcome.iou)
        if not total.isfinite().all():
            raise FloatingPointError("a gradient is not finite")
        return total

    def learn(self, gradient: Array, rate: float) -> None:
        used = 0
        for matrix, optimiser in zip(self._matrices.values(), self._optimisers, strict=True):
            optimiser.step(gradient[used : (used := used + matrix.numel())].reshape(matrix.shape).astype(float), rate)

    def _some_method(self) -> fastseg.Fused:
        """Now and then with another setting, so that the settings mean something to the network."""
        if not self._chance.happens(_ODD_SETTINGS):
            return self._default
        term = self._chance.pick({term: 1 for term in TERMS if term not in ("ranking", "smoothness")})
        settings: dict[str, Any] = {term: self._chance.pick({0: 2, self._chance.scale(0.1, 30): 2})}
        return fastseg.Fused(**settings)

    def _note(self, lesson: Lesson, iou: float) -> None:
        self.iou += (iou - self.iou) / 2000
        repeats = self._repeats.get(id(lesson), 0)
        if lesson.subject in MUST_NOT_FAIL and iou < _SHAKY and repeats < _MOST_REPEATS:
            self._repeats[id(lesson)] = repeats + 1
            self._lessons.append(lesson)
