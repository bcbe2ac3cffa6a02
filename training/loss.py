"""How wrong the network is on a lesson."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

import fastseg
from fastseg.methods.fused.clues import Clues, gather_clues
from fastseg.methods.fused.layout import Layout, lay_out
from fastseg.methods.fused.nearby import FIRST_LOOK, WIDENING, nearby
from fastseg.methods.fused.network import LOG_ODDS
from fastseg.methods.fused.rows import BARRED, MARKED
from fastseg.methods.fused.settings import TERMS, weighed
from fastseg.prompts.form import OTHERS, OWN
from fastseg.weights import Weights

from .chance import Chance
from .lessons import Lesson
from .twin_layers import TwinLayers
from .twin_network import edge_costs, judge
from .twin_ranking import twin_ranking

_SPECK = 0.3  # of a region: what keeps the IoU of an object that has no region of its own from being 0 / 0
_CROSS_ENTROPY = 0.8
_AT_MARKS = 0.15
_OF_POSTERIOR = 0.15
_POLISH = 0.5  # the loss is log(this + error), so a small error on an easy lesson still counts
_POLISH_OF_DRAFTS = 0.25  # where all errors are smaller
_AT_NEWS = 0.03
_WIDER, _WIDER_IF_DUE = 0.08, 0.6  # the chances of a wider look at a stroke, by whether its error reaches the rim
_DAMAGE = 1.5  # how much more it counts if a stroke takes what it should not, than if it leaves what it should take


class Outcome(NamedTuple):
    loss: Tensor
    iou: float  # of whole regions, against the best that whole regions can do


def assess(
    matrices: dict[str, Tensor], lesson: Lesson, method: fastseg.Fused, misses: Mapping[str, float], luck: Chance
) -> Outcome:
    """Run the `method` with these `matrices` up to its ranking, and hold that against the truth.

    For some subjects, `misses` says how much more a missed part of an object counts than an excess, unless it is boxed.
    """
    grid, graph, weights = lesson.grid, lesson.graph, method.tuning
    layout = lay_out(grid, graph, weights)
    settings = {term: getattr(method, term) for term in TERMS}
    layers = TwinLayers(weighed(matrices, settings, torch.from_numpy))
    draft = lesson.prompts.draft
    if draft is not None and not draft.is_rough:
        return _assess_stroke(layers, layout, lesson, weights, luck)
    clues = gather_clues(grid, graph, layout, lesson.prompts, weights)
    costs = edge_costs(layers, layout)
    verdicts = judge(layers, clues, costs)
    posterior, ranked = twin_ranking(graph, layout, clues, costs, verdicts, round(weights.ranking_steps))

    truth = _Truth(lesson, clues)
    chance = ranked.clamp(0, 1)
    log_chance = (1 - _OF_POSTERIOR) * (chance + 1e-3).log() + _OF_POSTERIOR * (posterior + 1e-6).log()
    stakes = truth.stakes(1 if clues.kind == "boxes" else misses.get(lesson.subject, 1))
    error = 1 - truth.iou(chance) - (stakes * log_chance).sum()
    with torch.no_grad():
        iou = truth.iou((ranked == ranked.amax(0)).float())
    return Outcome(torch.log((_POLISH if draft is None else _POLISH_OF_DRAFTS) + error), float(iou))


def _assess_stroke(layers: TwinLayers, layout: Layout, lesson: Lesson, weights: Weights, luck: Chance) -> Outcome:
    """The network's own verdict, on the first part of the graph that the library shows it or on one of the later."""
    graph, draft = lesson.graph, lesson.prompts.draft
    assert draft is not None
    areas = np.zeros((2, len(graph.size)), np.float32)
    areas[lesson.label, lesson.region] = lesson.pixels
    is_open = draft.label == OTHERS
    is_due = is_open & (areas[OWN] > areas[OTHERS])
    count = FIRST_LOOK
    part = nearby(graph, layout, lesson.prompts, count)
    while part.last_hop and luck.happens(_WIDER_IF_DUE if is_due[part.hops == part.last_hop].any() else _WIDER):
        count *= WIDENING
        part = nearby(graph, layout, lesson.prompts, count)

    clues = gather_clues(lesson.grid, part.graph, part.layout, part.prompts, weights)
    costs = edge_costs(layers, layout._replace(edges=layout.edges.take(part.edge, axis=1)))
    own, others = judge(layers, clues, costs)[LOG_ODDS]
    is_asked = is_open[part.region] & (clues.candidates[BARRED, : len(own)] == 0) & (part.hops[part.region] > 0)
    odds = (own - others)[is_asked]

    # Half of a region's area is as it lies, and half goes to its commoner label, which is the best that can be done.
    areas = (areas + (areas == areas.max(axis=0)) * areas.sum(axis=0)) / 2
    due, undue = torch.from_numpy(areas[:, part.region[is_asked]])
    held, missed = areas[OWN, ~is_open].sum(), areas[OWN, is_open].sum()
    size = float(held + missed if lesson.counts[OWN] else areas[OTHERS].sum()) + _SPECK

    def iou(taken: Tensor) -> Tensor:
        mended, spoilt = (taken * due).sum(), (taken * undue).sum()
        if lesson.counts[OWN]:
            return (size - float(missed) + mended) / (size + spoilt)
        return (size - spoilt) / (size + float(missed) - mended)

    surprise = (due * softplus(-odds) + _DAMAGE * undue * softplus(odds)).sum() / (size + float(missed) + 2)
    is_news = torch.from_numpy(np.isin(part.region[is_asked], draft.news))
    at_news = ((due * softplus(-odds) + undue * softplus(odds)) / (due + undue + 1e-6))[is_news].sum() / len(draft.news)
    error = 1 - iou(odds.sigmoid()) + _CROSS_ENTROPY * surprise + _AT_NEWS * at_news
    return Outcome(torch.log(_POLISH_OF_DRAFTS + error), float(iou((odds > 0).float())))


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
