"""Features at several scales. Each level holds the one before it, blurred and halved, and its own relief.

So tones tell colour, reliefs tell edges and ridges, and the blurred reliefs of finer levels tell texture.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import f32, kernel, u64
from ..compiling.lanes import prefetch
from .blur import blur
from .planes import Planes, new_planes, row_at
from .relief import add_relief, relief_count
from .tones import Tones, fill_tones

Spacing = tuple[float, float, float]

_AHEAD = 4  # points whose planes are on their way from memory
_CACHED = 2**17  # numbers of a level that needs no such help
_LEVELS = {2: 5, 3: 4}  # for a photo and a volume, in which one more would make a tile mostly margin


class Scale(NamedTuple):
    """How one level is laid out."""

    axes: Triple  # 1 for those that are blurred on the way to it, and halved unless it is the first
    strides: Triple  # in pixels of the image
    rates: Spacing  # its pixels to a unit of its length, which doubles from level to level
    planes: int


@lru_cache(maxsize=64)
def scales_for(axes: int, spacing: Spacing, tones: int) -> tuple[Scale, ...]:
    """An axis with long voxels is left alone until the others have caught up."""
    sizes = np.array((spacing[0] if axes == 3 else math.inf, *spacing[1:]))
    strides = np.ones(3, int)
    scales = []
    for level in range(_LEVELS[axes]):
        is_fine = sizes * strides < math.sqrt(2) * 2 ** max(level - 1, 0)
        strides = strides << (is_fine & (level > 0))
        rates = 2**level / (sizes * strides)
        planes = tones * (1 if level else 2) + (level + 1) * relief_count(axes)
        scales.append(Scale(*(tuple(own.tolist()) for own in (is_fine * 1, strides, rates)), planes))  # type: ignore
    return tuple(scales)


def shape_at(scale: Scale, shape: Triple) -> Triple:
    depth, height, width = (-(-extent // stride) for extent, stride in zip(shape, scale.strides, strict=True))
    return depth, height, width


def build_pyramid(
    pixels: Array, inside: Array | None, tones: Tones, axes: int, scales: tuple[Scale, ...]
) -> list[Planes]:
    """The first level starts with the tones as they are, so that a line one pixel wide is seen sharp."""
    count = len(tones.mix)
    levels = new_planes(*((shape_at(scale, pixels.shape[:3]), scale.planes) for scale in scales))
    fill_tones(pixels, inside, tones, levels[0])
    blur(levels[0], range(count), levels[0], count, scales[0].axes)
    add_relief(levels[0], count, axes, scales[0].rates)
    carried = range(count, scales[0].planes)
    for finer, level, scale in zip(levels, levels[1:], scales[1:], strict=False):
        blur(finer, carried, level, 0, scale.axes, is_halved=True)
        add_relief(level, 0, axes, scale.rates)
        carried = range(scale.planes)
    return levels


def add_features(levels: list[Planes], scales: tuple[Scale, ...], points: Array, features: Array) -> None:
    """Add every level's planes at some (z, y, x) to their rows of `features`."""
    first = 0
    for level, scale in zip(levels, scales, strict=True):
        z, y, x = (stride.bit_length() - 1 for stride in scale.strides)
        interpolate(level.rows, level.width, (z, y, x), points, features, first)
        first += scale.planes


@kernel
def interpolate(rows: Array, width: int, shifts: Triple, points: Array, features: Array, first: int) -> None:
    """Add the planes at each point, read linearly between their pixels, to its features from the `first` on."""
    flat, planes, stride = rows.reshape(-1), u64(rows.shape[2]), u64(rows.shape[3])
    per_z, per_y, per_x = f32(0.5 ** shifts[0]), f32(0.5 ** shifts[1]), f32(0.5 ** shifts[2])
    for point in range(len(points)):
        coming = points[min(point + _AHEAD, len(points) - 1)]
        for dy in range(1 + (shifts[1] > 0) if rows.size > _CACHED else 0):
            at = row_at(rows, coming[0] >> shifts[0], (coming[1] >> shifts[1]) + dy) + (coming[2] >> shifts[2])
            for plane in range(rows.shape[2]):
                prefetch(flat, at + plane * rows.shape[3])

        own, place = features[point, first:], points[point]
        z, y, x = place[0] >> shifts[0], place[1] >> shifts[1], place[2] >> shifts[2]
        back = f32(place[0] - (z << shifts[0])) * per_z
        down = f32(place[1] - (y << shifts[1])) * per_y
        right = f32(place[2] - (x << shifts[2])) * per_x
        left_x, right_x = u64(x), u64(min(x + 1, width - 1))
        for dz in range(1 + (back > 0)):
            upper, lower = flat[row_at(rows, z + dz, y) :], flat[row_at(rows, z + dz, y + (down > 0)) :]
            weight = back if dz else f32(1) - back
            for plane in range(planes):
                a, b = plane * stride + left_x, plane * stride + right_x
                above, below = upper[a] + right * (upper[b] - upper[a]), lower[a] + right * (lower[b] - lower[a])
                own[plane] += weight * (above + down * (below - above))
