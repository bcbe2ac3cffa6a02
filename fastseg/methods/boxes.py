"""Find the object in each box, in the manner of GrabCut (Rother et al., 2004), for any method to start from."""

import numpy as np

from ..graph import Graph
from ..kernels.density import DENSITY, NEARNESS
from ..kernels.geodesic import nearest_source
from ..kernels.grid import Grid
from ..kernels.jit import Array
from ..kernels.kruskal import kruskal, orient
from ..kernels.tree_dp import tree_dp_potts
from ..kernels.union_find import pieces
from ..seeds import Seeds
from .base import Guesses
from .features import Features, Resemblance, describe
from .tuning import T

f32 = np.float32


def guess_from_boxes(grid: Grid, graph: Graph, seeds: Seeds) -> Guesses:
    regions = len(graph.size)
    guessed = np.full(regions, -1, np.int32)
    if not seeds.boxes:
        return Guesses(guessed, {})
    features, marked = describe(graph), seeds.majority(regions)
    unboxed = [label for label in range(len(seeds.values)) if label not in seeds.boxes]
    inside = {label: _regions_in(grid, graph, box) for label, box in seeds.boxes.items()}
    if len(unboxed) == 1:
        guessed[:] = unboxed[0]
    elif seeds.background in unboxed:
        guessed[(graph.frame > 0) & (marked < 0)] = seeds.background
    # The smaller box goes last, and so wins where two objects overlap.
    for label in sorted(inside, key=lambda label: -inside[label].sum()):
        guessed[_object_in(graph, features, inside[label], marked, label)] = label
    guessed[marked >= 0] = -1
    return Guesses(guessed, inside)


def spare_labels(graph: Graph, seeds: Seeds) -> Array:
    """For each region, the label of the pixels that a box shuts out: the nearest label with no box."""
    regions, labels = len(graph.size), len(seeds.values)
    unboxed = np.array([label not in seeds.boxes for label in range(labels)])
    default = seeds.background if seeds.background >= 0 and unboxed[seeds.background] else unboxed.argmax()
    if not seeds.boxes or unboxed.sum() == 1 or default == seeds.background:
        return np.full(regions, default, np.int32)
    marked = seeds.majority(regions)
    nearest = nearest_source(graph.links, graph.contrast + f32(1), np.where(unboxed[marked], marked, -1))
    return np.where(nearest < 0, np.int32(default), nearest)


def _regions_in(grid: Grid, graph: Graph, box: tuple[int, ...]) -> Array:
    window = tuple(slice(box[a] // side, -(-box[a + 3] // side)) for a, side in enumerate(grid.cell))
    regions = len(graph.size)
    cover = np.bincount(grid.regions[window].reshape(-1), minlength=regions + 1)[:regions] / graph.size
    return (cover > 0) & (cover >= min(T.b_in, cover.max()))


def _object_in(graph: Graph, features: Features, inside: Array, marked: Array, label: int) -> Array:
    regions = len(inside)
    if not inside.any():
        return inside
    points = features.points.copy()
    points[3:] *= 1 / T.b_sig
    place = graph.place[:, inside]
    low, high = place.min(axis=1, keepdims=True), place.max(axis=1, keepdims=True)
    offset = np.abs(graph.place - (low + high) / 2) / ((high - low) / 2 + 1e-3)
    radius = (offset**2).sum(axis=0)
    beyond = np.maximum(offset.max(axis=0) - 1, 0)
    owner = np.arange(2, dtype=np.uint32).repeat(regions).reshape(2, regions)
    tree = orient(graph.ends, kruskal(graph.ends, features.distance, regions), regions)
    cut = (T.b_cut * features.length * (np.exp(-T.b_ad * features.distance) + T.weps)).take(tree.edge)
    known = ~inside | (graph.frame > 0)
    chosen = ~known
    ring = (1 / (1 + T.b_ring * beyond) ** 2).astype(f32)
    for step in range(T.b_iters):
        model = Resemblance(points, owner, 2)
        weights = np.where(
            chosen, 1 / (1 + T.b_centre * radius), np.where(inside & (step > 0), T.b_inw, ring)
        ).astype(f32)
        model.add(chosen.astype(np.int32), weights, 256)
        like = model.found[DENSITY] / model.mass[:, None] + T.b_floor
        costs = np.zeros((regions, 2), f32)
        costs[:, 0] = (
            (np.log(like[1] / like[0]) + T.b_bias - T.b_rad * radius).clip(-T.b_clip, T.b_clip)
            * graph.size
            / graph.size.mean()
        )
        costs[:, 1] = T.b_frame * (graph.frame > 0)
        costs[~inside] = 0, np.inf
        costs[marked >= 0] = 0, np.inf
        costs[marked == label] = np.inf, 0
        chosen = tree_dp_potts(tree, costs, cut) == 1
        if not chosen.any():
            return inside & (radius <= radius[inside].min() + 0.5)
    piece, count = pieces(graph.ends, chosen.astype(np.int32))
    sizes = np.bincount(piece, graph.size * chosen, count)
    return sizes[piece] >= T.b_keep * sizes.max()
