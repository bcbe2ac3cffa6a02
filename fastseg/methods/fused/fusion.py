"""A fitted network and a random walk with priors are the evidence for ATP's tree DP."""

import math
from abc import abstractmethod
from typing import NamedTuple

from ...arrays import Array
from ...prompts.form import Prompts
from ...regions.cells import region_steps
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ..base import Method, Solution
from .clues import gather_clues
from .correction import correct
from .dabs import heed_dabs
from .decision import cut_tree
from .layout import Layout, lay_out
from .look_alikes import drop_look_alikes
from .network import Network
from .ranking import conductances, rank


class Prepared(NamedTuple):
    layout: Layout
    costs: Array  # of each edge, from the network
    conductance: Array


class Fusion(Method):
    """The steps that `Fused` and `Semantic` share. Each brings its own network."""

    holds_count = False
    refines = True
    reads_drafts = True

    @property
    @abstractmethod
    def _network(self) -> Network: ...

    def region_count(self, shape: tuple[int, ...]) -> float:
        weights, pixels = self.tuning, math.prod(shape)
        if min(shape) > 1:
            return min(weights.volume_regions * pixels**weights.region_power, weights.most_volume_regions)
        # Past an ordinary photo, more pixels mostly show the same objects larger.
        return min(
            weights.photo_regions * pixels**weights.region_power, weights.large_photo_regions * math.cbrt(pixels)
        )

    def cell_size(self, shape: tuple[int, ...], spacing: tuple[float, ...], regions: float) -> list[float]:
        across = self.tuning.volume_cells if min(shape) > 1 else self.tuning.photo_cells
        return [step / across for step in region_steps(shape, spacing, max(regions, self.region_count(shape)))]

    def prepare(self, grid: Grid, graph: Graph) -> Prepared:
        layout = lay_out(grid, graph, self.tuning)
        costs = self._network.edge_costs(layout)
        return Prepared(layout, costs, conductances(layout.area, costs))

    def solve(self, grid: Grid, graph: Graph, prepared: Prepared, prompts: Prompts) -> Solution:
        """Clues → network → ranking → tree DP. docs/methods.md has each step."""
        layout, weights = prepared.layout, self.tuning
        if prompts.draft is not None and not prompts.draft.is_rough:
            return Solution(correct(self._network, grid, graph, layout, prepared.costs, prompts, weights))
        clues = gather_clues(grid, graph, layout, prompts, weights)
        verdicts = self._network.judge(clues, prepared.costs)
        ranked = rank(graph, layout, clues, prepared.conductance, verdicts, weights)
        labels = cut_tree(layout, clues.owner, ranked, weights)
        heed_dabs(graph, prompts.marks, len(prompts.values), labels)
        drop_look_alikes(graph, prompts, ranked, labels, weights)
        return Solution(labels, lambda: (clues.owner, ranked.belief))
