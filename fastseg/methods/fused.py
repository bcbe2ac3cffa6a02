"""The default method: a ranking in the manner of LGC is the evidence for ATP's tree DP."""

import math
from dataclasses import dataclass, fields
from typing import NamedTuple

import numpy as np

from ..cells import region_steps
from ..graph import Graph
from ..inputs import check_weight
from ..kernels.adjacency import edge_gaps
from ..kernels.conjugate_gradient import degrees
from ..kernels.grid import Grid
from ..kernels.islands import absorb_islands
from ..kernels.jit import Array, f32
from ..kernels.strokes import seed_regions, trace_strokes
from ..kernels.tree_dp import tree_dp_potts
from ..seeds import Seeds
from .base import Guesses, Method, Solution
from .evidence import Evidence
from .features import Features, describe
from .ranking import System

_COLOUR_EDGE = 0.65  # how fast affinity falls with the change in the posterior
_LEAK = 1.9  # the posterior's pull on the ranking, summed over all regions
_STEPS, _TOLERANCE = 18, 1e-3
_CUT, _CUT_POWER = 5.4, 0.85  # cutting the tree costs _CUT × affinity ** _CUT_POWER
_TOUCH_UP = 12  # the extent, in hundredths of the diagonal, under which a stroke may be one


class Ranked(NamedTuple):
    posterior: Array  # (channels, regions), like the ranking
    ranking: Array
    affinity: Array


@dataclass(frozen=True)
class Fused(Method):
    """The default method. Each setting weighs one of its terms: 1 is the tuned weight, and 0 turns the term off.

    `texture` is the spread of colour within a region as a feature, `contrast` the colour step right at a boundary,
    `nearness` the distance to a label's marks, `frame` the image's border as weak marks of the background,
    `ranking` the work spent on spreading evidence over the graph, and `smoothness` the cost of cutting the tree.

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

    refines = True

    def __post_init__(self) -> None:
        for field in fields(self):
            check_weight(field.name, getattr(self, field.name))

    def region_count(self, shape: tuple[int, ...]) -> float:
        scale, most = (1.1, 16_000) if min(shape) == 1 else (3, 30_000)
        return min(scale * math.prod(shape) ** 0.6, most)

    def cell_size(self, shape: tuple[int, ...], spacing: tuple[float, ...], regions: float) -> list[float]:
        steps = region_steps(shape, spacing, max(regions, self.region_count(shape)))
        return [step / (5.5 if min(shape) == 1 else 4) for step in steps]

    def prepare(self, grid: Grid, graph: Graph) -> Features:
        return describe(graph, self.texture, self.contrast)

    def solve(self, grid: Grid, graph: Graph, prepared: Features, seeds: Seeds, guesses: Guesses) -> Solution:
        groups, pixels = (seeds.region, seeds.label), graph.size * f32(math.prod(grid.cell))
        marked = seed_regions(
            graph.links, graph.means, graph.spread, pixels, *groups, seeds.pixels, seeds.means
        )
        seeded, stroke, extent = trace_strokes(
            graph.links, graph.place, graph.width, marked, *groups, seeds.means
        )
        evidence, label = Evidence(graph, prepared, seeds, marked, guesses), marked[seeded]
        channel = evidence.channel_of[label]

        # Touch-ups wait, and count only if the other strokes get them wrong. So one that agrees moves nothing.
        waiting = _touch_ups(label, extent, len(seeds.values))
        evidence.add_marks(seeded[~waiting], label[~waiting])
        if guesses.inside:
            evidence.add_guesses(guesses)
        else:
            evidence.add_frame(seeds.background, self.frame)
        ranked = self._rank(graph, prepared, evidence)
        for last_round in (False, True):
            overruled = waiting & (ranked.ranking[channel, seeded] < 0.4)
            if not overruled.any():
                break
            heeded = waiting if last_round else np.bincount(stroke, overruled)[stroke] > 0
            evidence.add_marks(seeded[heeded], label[heeded])
            waiting, ranked = waiting & ~heeded, self._rank(graph, prepared, evidence)

        belief = evidence.balanced(ranked.ranking)
        costs = np.log(belief) * -prepared.weight
        costs[:, seeded] = np.inf
        costs[channel, seeded] = 0
        cut = f32(_CUT * self.smoothness) * ranked.affinity.take(prepared.tree.edge) ** _CUT_POWER
        chosen = tree_dp_potts(prepared.tree, costs.T.copy(), cut) * np.int64(len(marked)) + np.arange(
            len(marked)
        )
        labels = evidence.owner.take(chosen).view(np.int32)

        anchored = (labels == evidence.supported) | _beyond_doubt(
            graph, labels, ranked.posterior.take(chosen)
        )
        absorb_islands(graph.ends, ranked.affinity, labels, anchored | (marked >= 0))
        return Solution(labels, lambda: (evidence.owner, belief**2))

    def _rank(self, graph: Graph, features: Features, evidence: Evidence) -> Ranked:
        """Solve (D - W + pull + leak) R = pull + leak × P, starting from the posterior P."""
        regions, posterior = len(graph.size), evidence.posterior(float(self.nearness))
        change = edge_gaps(posterior, graph.ends, False)
        affinity = features.affinity * np.exp(-_COLOUR_EDGE * change) + features.least_affinity
        # Colour earns trust with the length of the strokes, and must also hold a ground between many objects.
        length = min(max(float(evidence.marks.sum()) / (2 * math.sqrt(regions)), 0.5), 4)
        leak = _LEAK / regions * length * math.sqrt(len(evidence.marks) / 2)
        diagonal = degrees(graph.ends, affinity, regions) + (evidence.pull.sum(axis=0) + leak)
        ranking, steps = posterior.copy(), min(round(_STEPS * self.ranking), 1000)
        system = System(graph.ends, affinity, diagonal, features.hierarchy)
        system.solve(evidence.pull + leak * posterior, ranking[:-1], steps, _TOLERANCE)
        ranking[-1] = 1 - ranking[:-1].sum(axis=0)
        return Ranked(posterior, ranking, affinity)


def _touch_ups(label: Array, extent: Array, labels: int) -> Array:
    """Whether each seed's stroke is short, both in the image and beside its label's longest."""
    longest = np.zeros(labels, f32)
    np.maximum.at(longest, label, extent)
    return (extent < _TOUCH_UP) & (extent + 1 < 0.75 * longest[label])


def _beyond_doubt(graph: Graph, labels: Array, chance: Array) -> Array:
    """The regions whose colour alone may keep a piece that holds no marks.

    Where one label holds most of the frame, the others are objects on it. Only that label is then kept by colour,
    so that holes stay open but an object's look-alikes are left out.
    """
    held = np.bincount(labels[graph.rim], graph.frame[graph.rim], 1)
    return (chance > 0.9) & (labels == held.argmax() if held.max() > 0.75 * held.sum() else True)
