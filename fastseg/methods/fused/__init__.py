"""The default method: a fitted network and a random walk with priors are the evidence for ATP's tree DP."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from ...arrays import Array
from ...checks import check_weight
from ...prompts.form import Prompts
from ...regions.cells import region_steps
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from ..base import Method, Solution
from .clues import gather_clues
from .correction import correct
from .dabs import heed_dabs
from .decision import cut_tree
from .layers import Layers
from .layout import Layout, lay_out
from .look_alikes import drop_look_alikes
from .network import checked_matrices, edge_costs, fitted_matrices, judge
from .ranking import conductances, rank
from .settings import TERMS, weighed


class Prepared(NamedTuple):
    layout: Layout
    costs: Array  # of each edge, from the network
    conductance: Array


@dataclass(frozen=True)
class Fused(Method):
    """The default method. Each setting weighs one of its terms: 1 is the tuned weight, and 0 turns the term off.

    `texture` is the spread of colour within a region as a feature, `contrast` the colour step right at a boundary,
    `nearness` the distance to a label's marks or to the centre of its box, `frame` the image's border as weak marks
    of the background, `ranking` the work spent on spreading evidence over the graph, and `smoothness` the cost of
    cutting the tree. For experiments, `weights` replaces the tuned numbers, and `matrices` those of the network.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 0, 9, 9, 9]])
    >>> fastseg.segment(image, np.array([[1, 0, 0, 0, 0, 2]]), method=fastseg.Fused(frame=0)).tolist()
    [[1, 1, 1, 2, 2, 2]]
    """

    texture: float = 1.0
    contrast: float = 1.0
    nearness: float = 1.0
    frame: float = 1.0
    ranking: float = 1.0
    smoothness: float = 1.0
    weights: Weights = field(default=Weights(), kw_only=True, repr=False)
    matrices: Mapping[str, Array] | None = field(default=None, kw_only=True, repr=False, compare=False)

    holds_count = False
    refines = True
    reads_drafts = True

    def __post_init__(self) -> None:
        for term in TERMS:
            check_weight(term, getattr(self, term))
        if not isinstance(self.weights, Weights):
            raise TypeError(f"weights must be a fastseg.weights.Weights, but is {self.weights!r}")
        if self.matrices is not None:
            object.__setattr__(self, "matrices", checked_matrices(self.matrices))

    @cached_property
    def tuning(self) -> Weights:
        factors = {name: getattr(self, term) for term, names in TERMS.items() for name in names}
        scaled = {name: getattr(self.weights, name) * factor for name, factor in factors.items() if factor != 1}
        return replace(self.weights, **scaled) if scaled else self.weights

    @cached_property
    def for_close_ups(self) -> "Fused":
        """With fewer regions in a photo, on cells of the same size."""
        own, share = self.weights, self.weights.close_up_regions
        weights = replace(
            own,
            photo_regions=own.photo_regions * share,
            large_photo_regions=own.large_photo_regions * share,
            photo_cells=own.photo_cells / math.sqrt(share),
        )
        return replace(self, weights=weights)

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
        costs = edge_costs(self._layers, layout)
        return Prepared(layout, costs, conductances(layout.area, costs))

    def solve(self, grid: Grid, graph: Graph, prepared: Prepared, prompts: Prompts) -> Solution:
        """Clues → network → ranking → tree DP. docs/methods.md has each step."""
        layout, weights = prepared.layout, self.tuning
        if prompts.draft is not None and not prompts.draft.is_rough:
            return Solution(correct(self._layers, grid, graph, layout, prepared.costs, prompts, weights))
        clues = gather_clues(grid, graph, layout, prompts, weights)
        verdicts = judge(self._layers, clues, prepared.costs)
        ranked = rank(graph, layout, clues, prepared.conductance, verdicts, weights)
        labels = cut_tree(layout, clues.owner, ranked, weights)
        heed_dabs(graph, prompts.marks, len(prompts.values), labels)
        drop_look_alikes(graph, prompts, ranked, labels, weights)
        return Solution(labels, lambda: (clues.owner, ranked.belief))

    @cached_property
    def _layers(self) -> Layers:
        matrices = self.matrices or fitted_matrices()
        return Layers(weighed(matrices, {term: getattr(self, term) for term in TERMS}))
