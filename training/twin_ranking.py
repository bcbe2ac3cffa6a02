"""The default method's ranking in PyTorch."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from fastseg.arrays import Array
from fastseg.compiling.jit import kernel
from fastseg.graph.conjugate_gradient import System
from fastseg.graph.links import add_degrees
from fastseg.methods.fused import ranking
from fastseg.methods.fused.clues import Clues
from fastseg.methods.fused.layout import Layout
from fastseg.methods.fused.rows import BARRED
from fastseg.regions.region_graph import Graph

from .twin_layers import as_array


def _decay(x: Tensor) -> Tensor:
    return torch.exp(-256 * torch.log1p(x.clamp(max=ranking.BAR) / 256))


def twin_ranking(
    graph: Graph, layout: Layout, clues: Clues, costs: Tensor, verdicts: Tensor, steps: int
) -> tuple[Tensor, Tensor]:
    """The posterior and the ranking, as (slots, regions). See `rank`."""
    odds, leaks = verdicts
    odds = odds - ranking.BAR * torch.from_numpy(clues.candidates[BARRED]).reshape(odds.shape)
    posterior = _decay(odds.detach().amax(0) - odds)
    posterior = posterior / posterior.sum(0)
    leak = torch.from_numpy(layout.size) * _decay(-(posterior * leaks).sum(0).clamp(*ranking.LEAK_BOUNDS))
    change = _Changes.apply(posterior, graph.ends)
    affinity = ranking.conductances(torch.from_numpy(layout.area), costs) * _decay(change)
    ranked = _Walk.apply(posterior[:-1], leak, affinity, graph.ends, layout.hierarchy, steps)
    return posterior, torch.cat((ranked, 1 - ranked.sum(0, keepdim=True)))


class _Changes(torch.autograd.Function):
    """The sum over the rows of the absolute difference between each edge's ends."""

    @staticmethod
    def forward(context: Any, rows: Tensor, ends: Array) -> Tensor:
        values = as_array(rows)
        gaps = values.take(ends[0], axis=1) - values.take(ends[1], axis=1)
        context.facts = np.sign(gaps), ends, values.shape
        return torch.from_numpy(np.abs(gaps).sum(axis=0))

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        signs, ends, shape = context.facts
        flows = signs * as_array(gradients[0])
        by_rows = np.zeros(shape, np.float32)
        _add_flows(flows, ends, by_rows)
        return torch.from_numpy(by_rows), None


@kernel
def _add_flows(flows: Array, ends: Array, out: Array) -> None:
    for row in range(len(flows)):
        for edge in range(ends.shape[1]):
            out[row, ends[0, edge]] += flows[row, edge]
            out[row, ends[1, edge]] -= flows[row, edge]


class _Walk(torch.autograd.Function):
    """The ranking's solve. Its matrix is symmetric, so the gradient is one more solve of the same system."""

    @staticmethod
    def forward(
        context: Any, posterior: Tensor, leak: Tensor, affinity: Tensor, ends: Array, hierarchy: Any, steps: int
    ) -> Tensor:
        priors, leaks, diagonal = as_array(posterior), as_array(leak), as_array(leak).copy()
        add_degrees(ends, as_array(affinity), diagonal)
        system = System(ends, as_array(affinity), diagonal, hierarchy)
        ranked = priors.copy()
        system.solve(leaks * priors, ranked, steps, ranking.TOLERANCE)
        context.facts = system, steps, priors, leaks, ranked
        return torch.from_numpy(ranked)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        system, steps, priors, leaks, ranked = context.facts
        adjoint = np.zeros_like(ranked)
        system.solve(as_array(gradients[0]), adjoint, steps, ranking.TOLERANCE)
        low, high = system.ends
        across = (adjoint.take(low, 1) - adjoint.take(high, 1)) * (ranked.take(high, 1) - ranked.take(low, 1))
        found = adjoint * leaks, (adjoint * (priors - ranked)).sum(axis=0), across.sum(axis=0)
        return *map(torch.from_numpy, found), None, None, None
