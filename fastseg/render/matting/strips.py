"""Strips, the unit of matting's work: LANES pixels side by side. Only those along the boundary are visited.

They lie in planes: pictures with a border, which lets kernels look past the frame without a test. A strip is
known by its number in the plane, so its first pixel is at LANES times that.
"""

import numpy as np
from numpy.typing import DTypeLike

from ...arrays import Array, Shape
from ...compiling.jit import i64, kernel, u64
from ...compiling.lanes import LANES

TOP, LEFT = 2, LANES
"""The border, which is at least as wide on the other two sides."""

STRAIGHT, DIAGONAL = 5, 7
"""The lengths of a step, in the units of `spread_distances`."""
FAR = 60_000


def whole_lanes(length: int) -> int:
    return -(-length // LANES) * LANES


def blank_plane(shape: Shape, dtype: DTypeLike, *leading: int) -> Array:
    height, width = shape
    return np.zeros((*leading, height + 2 * TOP, whole_lanes(width) + 2 * LEFT), dtype)


def picture_in(plane: Array, shape: Shape) -> Array:
    return plane[..., TOP : TOP + shape[0], LEFT : LEFT + shape[1]]


def plane_of(picture: Array, dtype: DTypeLike) -> Array:
    plane = blank_plane(picture.shape, dtype)
    picture_in(plane, picture.shape)[:] = picture
    return plane


def by_strip(plane: Array) -> Array:
    """A view with a row for each strip."""
    return plane.reshape(-1, LANES)


def any_in_strip(flags: Array) -> Array:
    """For a plane of bool, one with a flag for each strip."""
    words = flags.view(np.uint64)
    return (words[:, ::2] | words[:, 1::2]) != 0


@kernel
def spread_distances(distances: Array, strips: Array) -> None:
    """Lower each value of a uint16 plane to its neighbours' plus the step, within ascending `strips`: a chamfer."""
    flat, stride = distances.ravel(), distances.shape[1]
    for way in (1, -1):
        for strip in strips[::way]:
            at = strip * LANES + (0 if way == 1 else LANES - 1)
            latest = i64(flat[at - way])
            for _ in range(LANES):
                behind = at - way * stride
                corner = min(flat[u64(behind - 1)], flat[u64(behind + 1)]) + DIAGONAL
                across = min(flat[u64(at)], flat[u64(behind)] + STRAIGHT, corner)
                latest = min(across, latest + STRAIGHT)
                flat[u64(at)] = latest
                at += way
