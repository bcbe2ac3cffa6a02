"""Spread the network's verdict over the graph, by a random walk with priors.

A walker moves along the edges by their affinity W. It stops anywhere by the leak, and there draws a label from the
posterior P. The chance R of ending with a label solves

    (D - W + leak) R = leak P
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, full, helper, kernel, zeros
from ...compiling.lanes import at_least
from ...graph.conjugate_gradient import System
from ...graph.links import add_degrees, add_gaps
from ...regions.region_graph import Graph
from ...weights import Weights
from .clues import Clues
from .layout import Layout
from .network import LOG_LEAK, LOG_ODDS
from .rows import BARRED

BAR = 30.0
"""What a candidate's log odds lose where it is not allowed."""

IMPOSSIBLE = 2.0**-50
"""The belief in it there."""

LEAK_BOUNDS = -8.0, 5.0
TOLERANCE = 1e-3

_LEAST_RESISTANCE = 0.02
_MOST_STEPS = 1000


class Ranked(NamedTuple):
    belief: Array  # (slots, regions): the ranking, kept above 0, and next to 0 where a candidate is not allowed
    affinity: Array  # of each edge


def conductances(area: Any, costs: Any) -> Any:
    """Of the edges, before any prompts. An edge's resistance is the first lane of its costs."""
    return area / (costs[:, 0] + _LEAST_RESISTANCE)


def rank(graph: Graph, layout: Layout, clues: Clues, conductance: Array, verdicts: Array, weights: Weights) -> Ranked:
    """Solve for R, in a fixed number of steps."""
    barred = clues.candidates[BARRED].reshape(clues.owner.shape)
    posterior = np.empty(barred.shape, f32)
    leak = np.zeros(len(layout.size), f32)
    _posterior_and_leak(verdicts, barred, layout.size, posterior, leak)

    affinity = np.zeros(len(layout.area), f32)
    diagonal = leak.copy()
    _affinities(graph.ends, conductance, posterior, affinity, diagonal)

    ranking = posterior[:-1].copy()
    steps = min(round(weights.ranking_steps), _MOST_STEPS)
    System(graph.ends, affinity, diagonal, layout.hierarchy).solve(leak * ranking, ranking, steps, TOLERANCE)

    _beliefs(ranking, barred, weights.least_belief, posterior)
    return Ranked(posterior, affinity)


@helper
def decay(x: float) -> float:
    """(1 + x / 256)⁻²⁵⁶, which is close to exp(-x) and vectorises."""
    y = f32(1) / (f32(1) + min(x, f32(BAR)) * f32(1 / 256))
    for _ in range(8):
        y *= y
    return y


@kernel
def _posterior_and_leak(verdicts: Array, barred: Array, size: Array, posterior: Array, leak: Array) -> None:
    """The softmax of the log odds, and the leak that the likely candidates ask for. `leak` comes in as 0."""
    slots, regions = barred.shape
    most = full(regions, -np.inf, np.float32)
    total = zeros(regions, np.float32)
    for slot in range(slots):
        own = posterior[slot]
        for region in range(regions):
            own[region] = verdicts[LOG_ODDS, slot, region] - f32(BAR) * barred[slot, region]
            most[region] = at_least(most[region], own[region])
    for slot in range(slots):
        own = posterior[slot]
        for region in range(regions):
            own[region] = decay(most[region] - own[region])
            total[region] += own[region]
    for slot in range(slots):
        own = posterior[slot]
        for region in range(regions):
            own[region] /= total[region]
        for region in range(regions):
            leak[region] += own[region] * verdicts[LOG_LEAK, slot, region]
    for region in range(regions):
        leak[region] = size[region] * decay(-min(max(leak[region], f32(LEAK_BOUNDS[0])), f32(LEAK_BOUNDS[1])))


@kernel
def _affinities(ends: Array, conductance: Array, posterior: Array, affinity: Array, diagonal: Array) -> None:
    """W, into zeros, and D. An edge is weaker where the posterior changes across it."""
    add_gaps(posterior, ends, False, affinity)
    for edge in range(len(affinity)):
        affinity[edge] = conductance[edge] * decay(affinity[edge])
    add_degrees(ends, affinity, diagonal)


@kernel
def _beliefs(ranking: Array, barred: Array, least: float, belief: Array) -> None:
    """The last slot's ranking is what the others leave of 1."""
    rest = full(barred.shape[1], 1, np.float32)
    for slot in range(len(barred)):
        own = ranking[slot] if slot < len(ranking) else rest
        for region in range(len(rest)):
            chance = own[region]
            belief[slot, region] = f32(IMPOSSIBLE) if barred[slot, region] else max(chance, f32(0)) + f32(least)
            rest[region] -= chance
