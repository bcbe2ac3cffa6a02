"""Spread the network's verdict over the graph, by a random walk with priors.

A walker moves along the edges by their affinity W. It stops anywhere by the leak, and there draws a label from the
posterior P. The chance R of ending with a label solves

    (D - W + leak) R = leak P
"""

from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, f32, full, helper, kernel, zeros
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
    belief, right = np.empty(barred.shape, f32), np.empty((len(barred) - 1, len(layout.size)), f32)
    affinity, diagonal = np.zeros(len(layout.area), f32), np.zeros(len(layout.size), f32)
    _pose(verdicts, barred, layout.size, graph.ends, conductance, belief, right, affinity, diagonal)

    # R starts from P. Its last slot needs no solving.
    steps = min(round(weights.ranking_steps), _MOST_STEPS)
    System(graph.ends, affinity, diagonal, layout.hierarchy).solve(right, belief[:-1], steps, TOLERANCE)
    _complete(barred, weights.least_belief, belief)
    return Ranked(belief, affinity)


@helper
def decay(x: float) -> float:
    """(1 + x / 256)⁻²⁵⁶, which is close to exp(-x) and vectorises."""
    y = f32(1) / (f32(1) + min(x, f32(BAR)) * f32(1 / 256))
    for _ in range(8):
        y *= y
    return y


@builder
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
def _pose(
    verdicts: Array,
    barred: Array,
    size: Array,
    ends: Array,
    conductance: Array,
    posterior: Array,
    right: Array,
    affinity: Array,
    diagonal: Array,
) -> None:
    """P, leak P, W and D + leak. The last two come in as 0. An edge is weaker where P changes across it."""
    leak = diagonal
    _posterior_and_leak(verdicts, barred, size, posterior, leak)
    for slot in range(len(right)):
        for region in range(len(leak)):
            right[slot, region] = leak[region] * posterior[slot, region]
    add_gaps(posterior, ends, False, affinity)
    for edge in range(len(affinity)):
        affinity[edge] = conductance[edge] * decay(affinity[edge])
    add_degrees(ends, affinity, diagonal)


@kernel
def _complete(barred: Array, least: float, belief: Array) -> None:
    """Turn the ranking into beliefs. The last slot's is what the others leave of 1."""
    rest = belief[-1]
    for region in range(len(rest)):
        rest[region] = 1
    for slot in range(len(belief) - 1):
        for region in range(len(rest)):
            rest[region] -= belief[slot, region]
    for slot in range(len(belief)):
        for region in range(len(rest)):
            allowed = at_least(belief[slot, region], f32(0)) + f32(least)
            belief[slot, region] = f32(IMPOSSIBLE) if barred[slot, region] else allowed
