"""People mark the middle of a thing, so a classifier would never see its rim. Some examples therefore walk there."""

from functools import cache

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, helper, i64, kernel, u64, zeros
from .planes import Planes, row_at
from .pyramid import Scale
from .tiles import Ranges

_STEPS = 32
_FEWEST_STEPS = 3  # of a walk that counts. A shorter one is across something thin
_LEEWAY = 0.3  # of the gap between the classes' tones, by which a walk may stray from its start's
_DIRECTIONS = 1024


def leeways_of(tones: Array, classes: Array) -> Array:
    """For examples with these `tones`, of which the last class has no marks. Every other marked one stays, with 0.

    Where the classes' tones overlap, tone tells nothing of where a thing ends, and none walks.
    """
    leeways = np.zeros(len(classes), np.float32)
    fill_leeways(tones, classes, classes.max(), leeways)
    return leeways


@helper
def _squared_gap(a: Array, b: Array) -> float:
    total = 0.0
    for tone in range(len(a)):
        total += (a[tone] - b[tone]) ** 2
    return total


@kernel
def fill_leeways(tones: Array, classes: Array, marked: int, leeways: Array) -> None:
    """The classes below `marked` have marks."""
    counts, means = zeros(marked + 1, np.float64), zeros((marked + 1, tones.shape[1]), np.float64)
    for own in classes:
        counts[own] += 1
    for example, own in enumerate(classes):
        for tone in range(tones.shape[1]):
            means[own, tone] += tones[example, tone] / counts[own]
    variance, gaps = 0.0, zeros(marked + 1, np.float64)
    for example, own in enumerate(classes):
        variance += (own < marked) * _squared_gap(tones[example], means[own]) / counts[own] / marked
    for own in range(marked):
        for other in range(marked):
            gaps[own] = max(gaps[own], np.sqrt(_squared_gap(means[own], means[other])))
    for example in range(1, len(classes), 2):
        leeways[example] = _LEEWAY * max(gaps[classes[example]] - np.sqrt(variance), 0.0)


def walked(level: Planes, scale: Scale, tones: int, box: Ranges, points: Array, leeways: Array, first: int) -> Array:
    """Where some points of the first `level` end up, each going straight while the tones stay alike, within a `box`.

    The points are numbered from `first` on, which decides their directions.
    """
    ends = points.copy()
    bounds = np.array([(side.start, side.stop) for side in box])
    walk(level.rows, tones, bounds, _directions(scale.rates), first, leeways, ends)
    return ends


@cache
def _directions(rates: tuple[float, float, float]) -> Array:
    """Steps of one unit of length, in pixels."""
    directions = np.random.RandomState(0).standard_normal((_DIRECTIONS, 3)) * (np.array(rates) > 0)
    return directions / np.linalg.norm(directions, axis=1, keepdims=True) * rates


@helper
def _is_near(flat: Array, a: int, b: int, tones: int, stride: int, leeway: float) -> bool:
    total = f32(0)
    for tone in range(tones):
        total += (flat[u64(a + tone * stride)] - flat[u64(b + tone * stride)]) ** 2
    return total <= leeway * leeway


@kernel
def walk(rows: Array, tones: int, bounds: Array, directions: Array, first: int, leeways: Array, points: Array) -> None:
    flat, stride = rows.reshape(-1), rows.shape[3]
    blurred = tones * stride  # how far a pixel's blurred tones lie after its own
    for index in range(len(points)):
        point, heading, leeway = points[index], directions[(first + index) // 2 % len(directions)], leeways[index]
        start = row_at(rows, point[0], point[1]) + point[2]
        # A pixel that differs from its blur is on something thin, or beside it.
        if leeway == 0 or not _is_near(flat, start, start + blurred, tones, stride, leeway):
            continue
        end = point[0], point[1], point[2]
        for step in range(1, _STEPS + 1):
            z = i64(point[0] + np.rint(step * heading[0]))
            y = i64(point[1] + np.rint(step * heading[1]))
            x = i64(point[2] + np.rint(step * heading[2]))
            is_inside = bounds[0, 0] <= z < bounds[0, 1] and bounds[1, 0] <= y < bounds[1, 1]
            if not (is_inside and bounds[2, 0] <= x < bounds[2, 1]):
                break
            at = row_at(rows, z, y) + x
            if not _is_near(flat, at + blurred, start + blurred, tones, stride, leeway):
                break
            if step >= _FEWEST_STEPS and _is_near(flat, at, start + blurred, tones, stride, leeway):
                end = z, y, x
        point[0], point[1], point[2] = end
