"""What the default method and the boxes compare regions by."""

from typing import NamedTuple

import numpy as np

from ..graph import Graph
from ..kernels.adjacency import edge_gaps
from ..kernels.conjugate_gradient import degrees
from ..kernels.density import FUSED_FEATURES, NEARNESS, add_density
from ..kernels.jit import Array
from .tuning import T

f32 = np.float32


class Features(NamedTuple):
    points: Array  # rows z, y, x, texture, then colour, scaled for `add_density`
    distance: Array  # across each edge, about 1 on average
    length: Array  # of each boundary, 1 on average


def describe(graph: Graph, texture: float = 1.0, contrast: float = 1.0) -> Features:
    channels, regions = graph.colour.shape
    points = np.zeros((3 + max(1 + channels, FUSED_FEATURES), regions), f32)
    points[:3], points[3], points[4 : 4 + channels] = (
        graph.place,
        np.sqrt(graph.spread) * (3 * T.wsd * texture),
        graph.colour,
    )
    lightness = points[4:5] if channels == 3 else points[4:]
    lightness *= T.eL
    between = np.sqrt(edge_gaps(points[3:], graph.ends, True))
    lightness *= T.wL / T.eL
    points[3:] *= 1 / (T.sig * (float(between.mean() + 0.01) / 6) ** T.sigpow) if len(between) else 1
    distance = (_relative(between) + (T.ec * contrast) * _relative(graph.contrast)) * (
        1 / (1 + T.ec * contrast)
    )
    # An edge counts for less among other strong edges.
    around = degrees(graph.ends, distance, regions) / np.maximum(np.diff(graph.links.start), 1).astype(f32)
    distance *= (1 + T.dloc) / (1 + T.dloc / 2 * (around.take(graph.ends[0]) + around.take(graph.ends[1])))
    return Features(points, distance, _relative(graph.area))


def _relative(values: Array) -> Array:
    # The floor keeps rounding noise on flat ground from being blown up into edges.
    return values * f32(len(values) / (float(values.sum()) + 1e-2 * len(values) + 1e-30))


class Resemblance:
    """Accumulates `add_density` over several sets of samples."""

    def __init__(self, points: Array, owner: Array, labels: int) -> None:
        self.points, self.owner = points, owner
        self.found, self.mass = np.zeros((3, *owner.shape), f32), np.full(labels, 1e-3, f32)
        self.found[NEARNESS] = 1e6

    def add(self, samples: Array, weights: Array, most: int) -> None:
        add_density(self.points, self.owner, samples, weights, most, self.found, self.mass)
