"""Check a stroke, and find the runs of pixels under a round brush."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Shape, Triple, as_int64, as_volume
from ..checks import as_numbers, check_weight
from ..compiling.jit import empty, helper, kernel, zeros
from ..regions.runs import FIRST, LENGTH, VALUE, collect_rows
from .areas import merged

_FARTHEST = 1e9
_FINEST = 0.75  # below this radius the brush is one pixel wide, and so must not pass between pixels
_SLACK = 1e-6  # so that rounding never drops a pixel that lies exactly on the rim


class Pen(NamedTuple):
    """Where a stroke ended."""

    point: Array
    axis: int


def trace(
    points: ArrayLike, label: int, radius: float, axis: Any, shape: Shape, pen: Pen | None
) -> tuple[Array, Pen | None]:
    """The runs under a stroke that goes on from `pen`, as a set, and where it ends."""
    check_weight("radius", radius)
    if axis is not None and axis not in range(3 if len(shape) == 3 else 1):
        raise ValueError(f"axis must be None or, in a volume, 0, 1 or 2, but is {axis!r}")
    path = _checked_path(points, shape)
    if len(path) == 0:
        return np.empty((0, 3), np.int64), pen
    if pen is not None:
        path = np.concatenate((pen.point, path))
    if axis is None:
        axis = 0 if len(shape) == 2 else _flat_axis(path, pen)
    runs = _runs_across(int(axis), path, float(radius), shape, as_int64(label))
    return runs, Pen(path[-1:], int(axis))


def _checked_path(points: ArrayLike, shape: Shape) -> Array:
    """The points as rows of z, y and x."""
    given = as_numbers("points", points)
    if given.size == 0:
        return np.empty((0, 3))
    if given.ndim != 2 or given.shape[1] != len(shape):
        names = "(row, col)" if len(shape) == 2 else "(slice, row, col)"
        raise ValueError(f"points must be a list of {names}, but has shape {given.shape}")
    path = np.zeros((len(given), 3))
    path[:, -len(shape) :] = given
    if not _is_within(path, _FARTHEST):
        raise ValueError(f"points must be finite and within {_FARTHEST:g}, but reach {np.abs(path).max()}")
    return path


@kernel
def _is_within(path: Array, bound: float) -> bool:
    is_within = True
    for point in path:
        for axis in range(3):
            is_within &= abs(point[axis]) <= bound
    return is_within


def _flat_axis(path: Array, pen: Pen | None) -> int:
    """An axis on which all points agree: that of the stroke before, or else the first."""
    is_flat = np.ptp(path.round(), axis=0) == 0
    return pen.axis if pen is not None and is_flat[pen.axis] else int(is_flat.argmax())


def _runs_across(axis: int, path: Array, radius: float, shape: Shape, value: int) -> Array:
    """The runs under discs that lie across `axis`."""
    order = [axis, *(other for other in range(3) if other != axis)]
    planar = path.take(order, axis=1) if axis else path
    volume = as_volume(shape)
    extents = volume[order[0]], volume[order[1]], volume[order[2]]
    runs = collect_rows(_brush_runs, planar, radius, extents, value, room=1024, columns=3)
    runs = merged(runs, extents[2])
    return runs if axis == 0 else merged(_turned(runs, extents, order), volume[2])


def _turned(runs: Array, extents: Triple, order: list[int]) -> Array:
    """Runs in a volume whose axes come in another `order`, as single voxels of the volume itself."""
    lengths = runs[:, LENGTH]
    voxels = runs.repeat(lengths, axis=0)
    flat = voxels[:, FIRST] + np.arange(len(voxels)) - (lengths.cumsum() - lengths).repeat(lengths)
    places, back = np.unravel_index(flat, extents), np.argsort(order)
    voxels[:, FIRST] = np.ravel_multi_index([places[axis] for axis in back], [extents[axis] for axis in back])
    voxels[:, LENGTH] = 1
    return voxels


@helper
def _capsule_span(y: int, y0: float, x0: float, y1: float, x1: float, radius: float) -> tuple[float, float]:
    """Where row y enters and leaves the area within `radius` of a segment: at its end discs or its two sides."""
    left, right = math.inf, -math.inf
    for cy, cx in ((y0, x0), (y1, x1)):
        if abs(y - cy) <= radius:
            half = math.sqrt(radius * radius - (y - cy) * (y - cy))
            left, right = min(left, cx - half), max(right, cx + half)
    if y0 != y1:
        length = math.hypot(y1 - y0, x1 - x0)
        for offset in (-radius / length, radius / length):
            along = (y - y0 - offset * (x1 - x0)) / (y1 - y0)
            if 0 <= along <= 1:
                x = x0 + along * (x1 - x0) - offset * (y1 - y0)
                left, right = min(left, x), max(right, x)
    return left, right


@helper
def _close(spans: Array, row: int, runs: Array, count: int) -> int:
    """Count a row's open span, and store it if it fits."""
    first, stop = spans[row, 0], spans[row, 1]
    if first < stop and count < len(runs):
        runs[count, FIRST], runs[count, LENGTH] = first, stop - first
    return count + int(first < stop)


@kernel
def _brush_runs(path: Array, radius: float, shape: Triple, value: int, runs: Array) -> int:
    """Count the runs under discs that sweep along a `path` (slice, row, column), and store as many as fit.

    Each row has one open span, which grows for as long as the next segment's meets it. So there are few repeats.
    """
    points = empty(path.shape, np.float64)
    for at in range(len(path)):
        for axis in range(3):
            points[at, axis] = np.rint(path[at, axis]) if axis == 0 or radius < _FINEST else path[at, axis]
    radius = max(radius, 0.5)
    top, bottom = math.inf, -math.inf
    for at in range(len(points)):
        top, bottom = min(top, points[at, 1]), max(bottom, points[at, 1])
    first_row = min(max(int(top - radius) - 2, 0), shape[1])
    spans = zeros((max(min(int(bottom + radius) + 2, shape[1]) - first_row, 0), 2), np.int64)
    count = 0
    radius += _SLACK
    for end in range(min(1, len(points) - 1), len(points)):
        a, b = points[max(end - 1, 0)], points[end]
        for z in range(max(int(min(a[0], b[0])), 0), min(int(max(a[0], b[0])) + 1, shape[0])):
            # The part of the segment that lies in this slice.
            s, t = (0.0, 1.0) if a[0] == b[0] else ((z - 0.5 - a[0]) / (b[0] - a[0]), (z + 0.5 - a[0]) / (b[0] - a[0]))
            s, t = min(max(s, 0.0), 1.0), min(max(t, 0.0), 1.0)
            y0, x0 = a[1] + s * (b[1] - a[1]), a[2] + s * (b[2] - a[2])
            y1, x1 = a[1] + t * (b[1] - a[1]), a[2] + t * (b[2] - a[2])
            for y in range(max(int(min(y0, y1) - radius), 0), min(int(max(y0, y1) + radius) + 1, shape[1])):
                left, right = _capsule_span(y, y0, x0, y1, x1, radius)
                if left > right:
                    continue
                line, row = (z * shape[1] + y) * shape[2], y - first_row
                first, stop = line + max(math.ceil(left), 0), line + min(math.floor(right) + 1, shape[2])
                if first >= stop:
                    continue
                if first < spans[row, 1] and spans[row, 0] < stop:
                    first, stop = min(first, spans[row, 0]), max(stop, spans[row, 1])
                else:
                    count = _close(spans, row, runs, count)
                spans[row, 0], spans[row, 1] = first, stop
    for row in range(len(spans)):
        count = _close(spans, row, runs, count)
    for run in range(min(count, len(runs))):
        runs[run, VALUE] = value
    return count
