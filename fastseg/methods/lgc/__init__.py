"""Ranking with local and global consistency (Li, Wu and Wu)."""

import warnings
from dataclasses import dataclass

import numpy as np

from ...arrays import Array
from ...checks import check_weight
from ...graph.conjugate_gradient import System
from ...graph.hierarchy import cluster
from ...graph.kruskal import kruskal
from ...graph.links import add_degrees, edge_distances
from ...prompts.form import Prompts
from ...regions.frame import frame_owner
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ..base import Method, Solution, check_pair_count, every_label
from .two_hop import median_at_nodes, two_hop_edges

_LEAST_WIDTH = 0.05  # in CIELAB units, since the median is 0 on flat ground
_LEAST_WEIGHT = 1e-12
_FARTHEST = 50  # in kernel widths, so that no weight is subnormal
_LEAST_BELIEF = 1e-6
_MOST_SINGLE_ALPHA = 0.999  # nearer to 1, the system is too ill-conditioned for single precision
_MOST_STEPS = 1000
_TOLERANCE = 1e-3


@dataclass(frozen=True)
class LGC(Method):
    """Ranking with local and global consistency, on 500 SLIC regions.

    `alpha`, between 0 and 1, is how far a ranking spreads from its seeds. `kernel_width` multiplies the median
    colour distance that sets each edge's kernel: 1 is the paper's, and 0.15 is much more accurate.

    >>> import numpy as np, fastseg
    >>> image = np.array([[0, 0, 0, 9, 9, 9]])
    >>> fastseg.segment(image, np.array([[1, 0, 0, 0, 0, 2]]), method=fastseg.LGC(kernel_width=0.15)).tolist()
    [[1, 1, 1, 2, 2, 2]]
    """

    alpha: float = 0.99
    kernel_width: float = 1.0

    def __post_init__(self) -> None:
        check_weight("kernel_width", self.kernel_width, positive=True)
        check_weight("alpha", self.alpha, positive=True)
        if self.alpha >= 1:
            raise ValueError(f"alpha must be below 1, but is {self.alpha!r}")

    def region_count(self, shape: tuple[int, ...]) -> float:
        return 500

    def prepare(self, grid: Grid, graph: Graph) -> None:
        return None

    def solve(self, grid: Grid, graph: Graph, prepared: None, prompts: Prompts) -> Solution:
        check_pair_count(len(prompts.values), len(graph.size))
        ranking = self.rank(graph, prompts)
        ranking[prompts.allowed.barred(*ranking.shape)] = 0
        if prompts.values[-1] == 0 and not (prompts.hints.label == len(ranking) - 1).any():
            _cut_at_own_means(ranking)
        elif len(ranking) == 2:
            _integrate(ranking, prompts.background if prompts.background >= 0 else _higher_on_frame(graph, ranking))
        marked = prompts.marks.majority(len(graph.size))
        labels = np.where(marked >= 0, marked, ranking.argmax(axis=0)).astype(np.int32)
        return Solution(labels, lambda: (every_label(*ranking.shape), ranking + _LEAST_BELIEF))

    def rank(self, graph: Graph, prompts: Prompts) -> Array:
        """Each label's ranking of the regions, from 0 to 1, as (labels, regions): equations 4 to 7.

        It gives a `RuntimeWarning` if the solver does not converge.
        """
        regions, labels = len(graph.size), len(prompts.values)
        dtype = np.float32 if self.alpha <= _MOST_SINGLE_ALPHA else np.float64
        queries = np.zeros((labels, regions), dtype)
        queries[prompts.hints.label, prompts.hints.region] = prompts.hints.weight
        queries[prompts.marks.label, prompts.marks.region] = 1

        ends = two_hop_edges(graph.links, prompts.marks.majority(regions), labels)
        distance = edge_distances(graph.colour, ends)
        width = np.maximum(median_at_nodes(ends, distance, regions), _LEAST_WIDTH)  # equation 6
        scaled = distance / (np.float32(self.kernel_width) * width.take(ends).min(axis=0))
        weights = (np.exp(-np.minimum(scaled, _FARTHEST)) + _LEAST_WEIGHT).astype(dtype, copy=False)  # equation 5
        degree = np.full(regions, _LEAST_WEIGHT, dtype)
        add_degrees(ends, weights, degree)

        # With f = √D g, equation 4 becomes (D - αW) g = √D y, whose slow modes are constant over clusters.
        root = np.sqrt(degree)
        hierarchy = cluster(ends, kruskal(ends, scaled, regions), regions)
        system = System(ends, dtype(self.alpha) * weights, degree, hierarchy)
        g = np.zeros_like(queries)
        if not system.solve(root * queries, g, _MOST_STEPS, _TOLERANCE):
            message = f"LGC's ranking did not converge in {_MOST_STEPS} steps: use fewer regions, or a smaller alpha"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        f = root * g

        f -= f.min(axis=1, keepdims=True)
        return (f / (f.max(axis=1, keepdims=True) + 1e-30)).astype(np.float32, copy=False)  # equation 7


def _integrate(ranking: Array, background: int) -> None:
    """Leave the object's product of the two rankings in its row, and the mean that it must reach in the other."""
    product = ranking[1 - background] * (1 - ranking[background])  # equations 8 and 9
    ranking[1 - background] = product
    ranking[background] = product.mean()  # equation 10


def _cut_at_own_means(ranking: Array) -> None:
    """The single-line cut-out, for an unmarked background in the last row: an object must rank above its own mean."""
    objects = ranking[:-1]
    means = objects.mean(axis=1, keepdims=True)
    objects *= objects >= means
    ranking[-1] = means.min() + _LEAST_BELIEF


def _higher_on_frame(graph: Graph, ranking: Array) -> int:
    held = (ranking * graph.frame).sum(axis=1)
    return frame_owner(np.arange(len(held), dtype=np.int32), held, len(held))[0]
