"""How wrong the network is on a lesson."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import fastseg
from fastseg.methods.fused.clues import gather_clues
from fastseg.methods.fused.layout import lay_out
from fastseg.methods.fused.network import edge_costs, judge
from fastseg.methods.fused.rows import BARRED, MARKED
from fastseg.methods.fused.settings import TERMS, weighed

from .lessons import Lesson
from .twin_layers import TwinLayers
from .twin_ranking import twin_ranking

_SPECK = 0.3  # of a region: what keeps the IoU of an object that has no region of its own from being 0 / 0
_CROSS_ENTROPY = 0.8
_MISSES = {"photo": 4.5, "pasted": 2.5}  # in a photo, leaving out a part of an object is the commoner mistake
_AT_MARKS = 0.15
_OF_POSTERIOR = 0.15
_POLISH = 0.5  # the loss is log(this + error), so a small error on an easy lesson still counts


class Outcome(NamedTuple):
    loss: Tensor
    iou: float  # of whole regions, against the best that whole regions can do


def assess(matrices: dict[str, Tensor], lesson: Lesson, method: fastseg.Fused) -> Outcome:
    grid, graph, weights = lesson.grid, lesson.graph, method.tuning
    layout = lay_out(grid, graph, weights)
    clues = gather_clues(grid, graph, layout, lesson.prompts, weights)
    settings = {term: getattr(method, term) for term in TERMS}
    layers = TwinLayers(weighed(matrices, settings, torch.from_numpy))
    costs = edge_costs(layers, layout)
    posterior, ranked = twin_ranking(
        graph, layout, clues, costs, judge(layers, clues, costs), round(weights.ranking_steps)
    )

    owner, labels = clues.owner, len(lesson.counts)
    true = np.zeros(owner.shape, np.float32)
    slot, pair = (owner.take(lesson.region, axis=1) == lesson.label).nonzero()
    true[slot, lesson.region[pair]] = lesson.pixels[pair]
    true *= 1 - clues.candidates[BARRED].reshape(owner.shape)
    size = true.sum(axis=0)
    best = (true == true.max(axis=0)) * size
    target = 0.5 * (best + true)
    areas = np.bincount(owner.ravel(), best.ravel(), labels).astype(np.float32)

    index = torch.from_numpy(owner.ravel().astype(np.int64))

    def iou(chance: Tensor) -> Tensor:
        parts = (chance * torch.from_numpy(np.stack((best, np.broadcast_to(size, best.shape))))).reshape(2, -1)
        shared, found = torch.zeros(2, labels).index_add(1, index, parts)
        return ((shared + _SPECK) / (found + torch.from_numpy(areas) - shared + _SPECK))[lesson.counts].mean()

    # Each object counts alike, and the ground's regions as those of the objects do.
    per_area = 1 / (areas[lesson.counts].sum() + 2 + 0.01 * len(size))
    is_marked = clues.candidates[MARKED].reshape(owner.shape).any(axis=0)
    weight = target * np.where(lesson.counts, 1 if clues.has_boxes else _MISSES.get(lesson.subject, 1), 1)[
        owner
    ] * per_area * _CROSS_ENTROPY + best / (size + 1e-9) * is_marked * (_AT_MARKS / (is_marked.sum() + 3))
    both = (1 - _OF_POSTERIOR) * (ranked.clamp(0, 1) + 1e-3).log() + _OF_POSTERIOR * (posterior + 1e-6).log()
    error = 1 - iou(ranked.clamp(0, 1)) - (torch.from_numpy(weight.astype(np.float32)) * both).sum()
    with torch.no_grad():
        score = float(iou((ranked == ranked.amax(0)).float()))
    return Outcome(torch.log(_POLISH + error), score)
