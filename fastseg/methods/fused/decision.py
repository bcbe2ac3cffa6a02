"""From beliefs to a label for each region."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel
from ...graph.islands import absorb_islands
from ...graph.tree_dp import tree_dp_potts
from ...prompts.form import Prompts
from ...regions.frame import frame_owner
from ...regions.region_graph import Graph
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


def drop_look_alikes(graph: Graph, prompts: Prompts, ranked: Ranked, labels: Array, weights: Weights) -> None:
    """Give each piece of an object that holds none of its prompts to a neighbour. The ground may lie anywhere.

    The ground is the background or else a label that holds most of the frame. Without one nothing is an object, and
    a label may lie anywhere in the islands of the mask that hold its prompts.
    """
    ground = prompts.background
    if ground < 0:
        owner, share = frame_owner(labels, graph.frame, len(prompts.values))
        ground = owner if share > weights.ground_share else -1
    if ground >= 0:
        anchored = labels == ground
    elif graph.island is not None:
        first_pair = graph.island * np.int64(len(prompts.values))
        anchored = np.isin(first_pair + labels, first_pair[prompts.marks.region] + prompts.marks.label)
    else:
        return
    _anchor(labels, prompts.marks.region, prompts.marks.label, anchored)
    _anchor(labels, prompts.hints.region, prompts.hints.label, anchored)
    absorb_islands(graph.ends, graph.links, ranked.affinity, labels, anchored)


@kernel
def _anchor(labels: Array, region: Array, label: Array, anchored: Array) -> None:
    for at in range(len(region)):
        anchored[region[at]] |= labels[region[at]] == label[at]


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
