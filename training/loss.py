"""How wrong the network is on a lesson."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import fastseg
from fastseg.editing.proposals import OWN
from fastseg.methods.fused.clues import Clues, gather_clues
from fastseg.methods.fused.layout import lay_out
from fastseg.methods.fused.network import edge_costs, judge
from fastseg.methods.fused.rows import BARRED, MARKED
from fastseg.methods.fused.settings import TERMS, weighed

from .lessons import Lesson
from .twin_layers import TwinLayers
from .twin_ranking import twin_ranking

_SPECK = 0.3  # of a region: what keeps the IoU of an object that has no region of its own from being 0 / 0
_CROSS_ENTROPY = 0.8
_AT_MARKS = 0.15
_OF_POSTERIOR = 0.15
_POLISH = 0.5  # the loss is log(this + error), so a small error on an easy lesson still counts
_POLISH_OF_DRAFTS = 0.25  # where all errors are smaller
_DAMAGE = 1.5  # how much more it counts if a stroke takes what it should not, than if it leaves what it should take


class Outcome(NamedTuple):
    loss: Tensor
    iou: float  # of whole regions, against the best that whole regions can do


def assess(matrices: dict[str, Tensor], lesson: Lesson, method: fastseg.Fused, misses: Mapping[str, float]) -> Outcome:
    """Run the `method` with these `matrices` up to its ranking, and hold that against the truth.

    For some subjects, `misses` says how much more a missed part of an object counts than an excess, unless it is boxed.
    """
    grid, graph, weights = lesson.grid, lesson.graph, method.tuning
    layout = lay_out(grid, graph, weights)
    clues = gather_clues(grid, graph, layout, lesson.prompts, weights)
    settings = {term: getattr(method, term) for term in TERMS}
    layers = TwinLayers(weighed(matrices, settings, torch.from_numpy))
    costs = edge_costs(layers, layout)
    verdicts = judge(layers, clues, costs)
    posterior, ranked = twin_ranking(graph, layout, clues, costs, verdicts, round(weights.ranking_steps))

    truth = _Truth(lesson, clues)
    chance = ranked.clamp(0, 1)
    log_chance = (1 - _OF_POSTERIOR) * (chance + 1e-3).log() + _OF_POSTERIOR * (posterior + 1e-6).log()
    stakes = truth.stakes(1 if clues.kind == "boxes" else misses.get(lesson.subject, 1))
    draft = lesson.prompts.draft
    if draft is not None and not draft.is_rough:  # a stroke's label keeps what it holds, whatever the network says
        is_held = torch.from_numpy(draft.label == OWN)
        chance = torch.where(is_held, torch.tensor([[1.0], [0.0]]), chance)
        stakes = stakes * ~is_held * torch.tensor([[1.0], [_DAMAGE]])
    error = 1 - truth.iou(chance) - (stakes * log_chance).sum()
    with torch.no_grad():
        iou = truth.iou((chance == chance.amax(0)).float())
    return Outcome(torch.log((_POLISH if draft is None else _POLISH_OF_DRAFTS) + error), float(iou))


class _Truth:
    """A lesson's true labels, as (slots, regions). Areas are in average regions."""

    def __init__(self, lesson: Lesson, clues: Clues) -> None:
        self._lesson, self._clues = lesson, clues
        owner = clues.owner
        self._true = np.zeros(owner.shape, np.float32)
        slot, pair = (owner.take(lesson.region, axis=1) == lesson.label).nonzero()
        self._true[slot, lesson.region[pair]] = lesson.pixels[pair]
        self._true *= 1 - clues.candidates[BARRED].reshape(owner.shape)
        self._size = self._true.sum(axis=0)
        self._best = (self._true == self._true.max(axis=0)) * self._size  # each region whole, to its commonest label
        self._areas = np.bincount(owner.ravel(), self._best.ravel(), len(lesson.counts)).astype(np.float32)

    def iou(self, chance: Tensor) -> Tensor:
        """The objects' mean IoU with the best that whole regions can do."""
        areas = torch.from_numpy(np.stack((self._best, np.broadcast_to(self._size, self._best.shape))))
        labels = torch.from_numpy(self._clues.owner.ravel().astype(np.int64))
        shared, found = torch.zeros(2, len(self._areas)).index_add(1, labels, (chance * areas).reshape(2, -1))
        union = found + torch.from_numpy(self._areas) - shared
        return ((shared + _SPECK) / (union + _SPECK))[self._lesson.counts].mean()

    def stakes(self, misses: float) -> Tensor:
        """Each candidate's weight in the cross-entropy: its area against that of the objects, and more where marked."""
        lesson, clues = self._lesson, self._clues
        area = 0.5 * (self._best + self._true) * np.where(lesson.counts, misses, 1)[clues.owner]
        per_area = 1 / (self._areas[lesson.counts].sum() + 2 + 0.01 * len(self._size))
        is_marked = clues.candidates[MARKED].reshape(area.shape).any(axis=0)
        at_marks = self._best / (self._size + 1e-9) * is_marked * (_AT_MARKS / (is_marked.sum() + 3))
        return torch.from_numpy((area * per_area * _CROSS_ENTROPY + at_marks).astype(np.float32))
