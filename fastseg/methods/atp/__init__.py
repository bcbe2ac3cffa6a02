"""Augmented tree partitioning (Jia, Wang, Zhang and Hua)."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...checks import check_weight
from ...compiling.jit import f32, kernel
from ...graph.kruskal import Tree, kruskal, orient
from ...graph.tree_dp import regrets, tree_dp_potts
from ...prompts.form import Prompts
from ...regions.cells import Cells
from ...regions.grid import Grid
from ...regions.partitions import Partition
from ...regions.region_graph import Graph
from ...regions.watershed import basins
from ..base import Method, Solution, check_pair_count, every_label
from .internal_difference import internal_differences
from .mixtures import colour_costs, training_colours
from .transitions import checked_transitions, label_apart, tolls

_LEAST_INTERNAL = 100 / 255  # one 8-bit step, since Int(C) is 0 in a flat region
_LEAST_DISTANCE = 1e-3  # since a distance of 0 would make a cut impossible
_NO_TOLLS = np.empty((0, 0), np.float32)


class CutTree(NamedTuple):
    tree: Tree
    cut: Array  # the cost of cutting each link


@dataclass(frozen=True)
class ATP(Method):
    """Augmented tree partitioning: colour likelihoods, smoothed exactly over a minimum spanning tree.

    `steepness` is the paper's λ: the larger it is, the cheaper a cut between two similar regions.

    `transitions` is a symmetric matrix with a row and a column for every label value from 0 up. Entry [a, b], from 0
    to 1, multiplies the paper's likelihood that a lies next to b. At 0, another label comes between them wherever
    the marks leave room for one. The diagonal is ignored.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 0, 9, 9, 9]])
    >>> fastseg.segment(image, np.array([[1, 0, 0, 0, 0, 2]]), method=fastseg.ATP(steepness=2)).tolist()
    [[1, 1, 1, 2, 2, 2]]
    """

    steepness: float = 1.0
    transitions: Any = None

    lab = False

    def __post_init__(self) -> None:
        check_weight("steepness", self.steepness, positive=True)
        if self.transitions is not None:
            object.__setattr__(self, "transitions", checked_transitions(self.transitions))

    def region_count(self, shape: tuple[int, ...]) -> None:
        return None

    def partition(self, cells: Cells) -> Partition:
        return basins(cells)

    def prepare(self, grid: Grid, graph: Graph) -> CutTree:
        regions = len(graph.size)
        if graph.size.max() == 1:
            distance = graph.least_contrast / 100  # equation 1
        else:
            internal = internal_differences(grid.regions, regions, grid.colours)
            distance = np.empty_like(graph.least_contrast)
            _relative_steps(graph.ends, graph.least_contrast, internal, distance)
        tree = orient(graph.ends, kruskal(graph.ends, distance, regions), regions)
        steep = np.float32(self.steepness) * np.maximum(distance.take(tree.edge), _LEAST_DISTANCE)
        return CutTree(tree, -np.log(-np.expm1(-steep)))  # equation 3

    def solve(self, grid: Grid, graph: Graph, prepared: CutTree, prompts: Prompts) -> Solution:
        tree, cut = prepared
        check_pair_count(len(prompts.values), len(graph.size))
        costs = _region_costs(grid, graph, prompts)
        if self.transitions is None:
            toll = _NO_TOLLS
            labels = tree_dp_potts(tree, costs, cut)  # equations 2, 4 and 5
        else:
            toll = tolls(self.transitions, prompts.values)
            labels = label_apart(tree, graph.ends, costs, cut, toll)
        # Colour models are far too sure of themselves, so beliefs fall slowly with cost.
        return Solution(labels, lambda: (every_label(*costs.T.shape), (1 + regrets(tree, costs, cut, toll).T) ** -2))


@kernel
def _relative_steps(ends: Array, steps: Array, internal: Array, distance: Array) -> None:
    """Equations 6 to 8."""
    for edge in range(len(steps)):
        least = min(internal[ends[0, edge]], internal[ends[1, edge]])
        distance[edge] = steps[edge] / max(least, f32(_LEAST_INTERNAL))


def _region_costs(grid: Grid, graph: Graph, prompts: Prompts) -> Array:
    """The negative log likelihood of each label at each region, as (regions, labels). Marks are hard constraints."""
    costs = np.empty((len(graph.size), len(prompts.values)), np.float32)
    for label, colours in enumerate(training_colours(grid, graph, prompts)):
        costs[:, label] = colour_costs(graph.colour, colours)
    costs[prompts.allowed.barred(*costs.T.shape).T] = np.inf
    marked = prompts.marks.region
    costs[marked] = np.inf
    costs[marked, prompts.marks.majority(len(costs))[marked]] = 0
    return costs
