"""What the default method and the boxes compare regions by."""

from typing import NamedTuple

import numpy as np

from ..graph import Graph
from ..kernels.adjacency import edge_gaps
from ..kernels.density import FUSED_FEATURES
from ..kernels.hierarchy import Hierarchy, cluster
from ..kernels.jit import Array, f32
from ..kernels.kruskal import Tree, kruskal, orient

# A difference of 1 in the features is the width of the colour kernel.
_LIGHTNESS = 0.12  # per unit of L, or of any channel of an image that is not RGB
_CHROMA = 30.0  # per unit of a / (L + 20) and b / (L + 20), which shadows change less than a and b
_TEXTURE = 1.6  # per square root of a region's spread
_CONTRAST = 0.55  # the step right at a boundary, against the difference between the regions
_SHARPNESS = 4.4  # how fast affinity falls with distance
_LEAST_AFFINITY = 1e-3


class Features(NamedTuple):
    points: Array  # rows of z, y, x, texture and colour, scaled for `add_density`
    weight: Array  # each region's size, 1 on average
    distance: Array  # across each edge, 1 on average
    affinity: Array  # of each edge, by its length and distance
    least_affinity: Array  # falls slowly, so that a region cut off on all sides still joins the most alike
    tree: Tree  # the minimum spanning tree by distance
    hierarchy: Hierarchy


def describe(graph: Graph, texture: float = 1.0, contrast: float = 1.0) -> Features:
    colour, (channels, regions) = graph.colour, graph.colour.shape
    points = np.zeros((3 + max(1 + channels, FUSED_FEATURES), regions), f32)
    points[:3], points[3] = graph.place, np.sqrt(graph.spread) * f32(_TEXTURE * texture)
    points[4 : 4 + channels] = colour * _LIGHTNESS
    if channels == 3:
        points[5:7] = colour[1:] * (_CHROMA / (colour[0] + 20))
    share = _CONTRAST * contrast / (1 + _CONTRAST * contrast)
    between = np.sqrt(edge_gaps(points[3:], graph.ends, True))
    distance, length = _relative(between, 1 - share) + _relative(graph.contrast, share), _relative(graph.area)
    spanning = kruskal(graph.ends, distance, regions)
    return Features(
        points=points,
        weight=_relative(graph.size),
        distance=distance,
        affinity=length * np.exp(np.maximum(-_SHARPNESS * distance, -30)),
        least_affinity=length * _LEAST_AFFINITY / (1 + distance),
        tree=orient(graph.ends, spanning, regions),
        hierarchy=cluster(graph.ends, spanning, regions),
    )


def _relative(values: Array, mean: float = 1.0) -> Array:
    # The floor keeps rounding noise on flat ground from being blown up into edges.
    return values * f32(mean / (float(values.sum()) / max(len(values), 1) + 1e-2))
