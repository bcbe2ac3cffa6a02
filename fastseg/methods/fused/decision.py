"""From beliefs to a label for each region."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel
from ...graph.tree_dp import tree_dp_potts
from ...weights import Weights
from .layout import Layout
from .looks import logarithm
from .ranking import IMPOSSIBLE, Ranked

_BARRED_COST = 1e9  # not inf, since all of a region's candidates may be barred


def cut_tree(layout: Layout, owner: Array, ranked: Ranked, weights: Weights) -> Array:
    """Each region's label, by the tree DP on costs of -log₂ belief. A cut costs its edge's affinity, levelled off."""
    costs = np.empty(owner.shape[::-1], np.float32)
    cut = np.empty(len(layout.tree.edge), np.float32)
    _costs(ranked.belief, layout.size, layout.tree.edge, ranked.affinity, weights.cut, costs, cut)
    labels = tree_dp_potts(layout.tree, costs, cut)
    _slots_to_labels(owner, labels)
    return labels


@kernel
def _costs(belief: Array, size: Array, edges: Array, affinity: Array, weight: float, costs: Array, cut: Array) -> None:
    for slot in range(len(belief)):
        for region in range(len(size)):
            chance = belief[slot, region]
            costs[region, slot] = -size[region] * logarithm(chance) if chance > f32(IMPOSSIBLE) else f32(_BARRED_COST)
    for link in range(len(edges)):
        own = affinity[edges[link]]
        cut[link] = f32(weight) * own / (f32(1) + own)


@kernel
def _slots_to_labels(owner: Array, labels: Array) -> None:
    for region in range(len(labels)):
        labels[region] = owner[labels[region], region]
