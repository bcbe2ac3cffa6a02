"""The guess from a hard mask: the mask itself, held the more firmly the farther from its edge."""

from itertools import product

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...arrays import Array
from ...compiling.lanes import LANES
from .blocks import Window
from .laplacian import Guess
from .strips import FAR, STRAIGHT, any_in_strip, blank_plane, by_strip, picture_in, plane_of, spread_distances

_PULL = 0.02  # at the edge
_FIRMER = 20  # times that, which it gains by the radius
_OVER_HALF = 0.55  # the least alpha along the middle of a part, which so survives even if the photo does not show it


class FromMask:
    steps = 24
    give = 0.3

    def __init__(self, mask: Array, radius: float) -> None:
        self._mask = mask
        self._radius = radius

    def guess(self, window: Window, colours: Array) -> Guess:
        mask, radius = self._mask[window], self._radius
        distances, strips = _distances_from_edge(mask, round(radius))
        depth = by_strip(distances)[strips] * np.float32(1 / (radius * STRAIGHT))
        is_object = plane_of(mask, bool)
        alpha = by_strip(is_object)[strips].astype(np.float32)
        pull = _PULL * (1 + _FIRMER * depth)
        freedom = (1 - np.float32(_OVER_HALF) * _is_ridge(distances, is_object, strips)) * (depth <= 1)
        return Guess(strips, alpha, pull, np.maximum(alpha - freedom, 0), np.minimum(alpha + freedom, 1))

    def is_settled(self, window: Window) -> bool:
        return bool(self._mask[window].all() or not self._mask[window].any())


def _distances_from_edge(mask: Array, radius: int) -> tuple[Array, Array]:
    """A plane of distances from the pixels on either side of the edge, and the strips that come within `radius`."""
    on_edge = blank_plane(mask.shape, bool)
    edge = picture_in(on_edge, mask.shape)
    for values, flags in ((mask, edge), (mask.T, edge.T)):
        differs = values[1:] != values[:-1]
        flags[1:] |= differs
        flags[:-1] |= differs
    in_picture = plane_of(np.broadcast_to(True, mask.shape), bool)
    near = _widened(_widened(any_in_strip(on_edge), radius).T, -(-radius // LANES)).T
    strips = np.flatnonzero(near & any_in_strip(in_picture))
    distances = ~on_edge * np.uint16(FAR)
    spread_distances(distances, strips)
    return distances * in_picture, strips[by_strip(distances)[strips].min(axis=1) <= radius * STRAIGHT]


def _widened(flags: Array, reach: int) -> Array:
    """Along the first axis."""
    totals = np.pad(flags, [(reach + 1, reach), (0, 0)]).cumsum(axis=0, dtype=np.int32)
    return totals[2 * reach + 1 :] > totals[: len(flags)]


def _is_ridge(distances: Array, is_object: Array, strips: Array) -> Array:
    """Whether no pixel around, on its own side, is farther from the edge."""
    starts = strips * LANES
    depths, sides = (sliding_window_view(plane.ravel(), LANES) for plane in (distances, is_object))
    depth, side = depths[starts], sides[starts]
    is_ridge = np.ones(depth.shape, bool)
    for dy, dx in product((-1, 0, 1), repeat=2):
        beside = starts + dy * distances.shape[1] + dx
        is_ridge &= (depths[beside] <= depth) | (sides[beside] != side)
    return is_ridge
