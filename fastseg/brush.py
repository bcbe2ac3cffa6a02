"""Check a stroke, and turn it into runs of pixels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .inputs import Array, Shape, as_int64, as_numbers, as_volume, check_weight
from .kernels.brush import brush_runs

_FARTHEST = 1e9


class Pen(NamedTuple):
    """Where a stroke ended."""

    point: Array
    axis: int
    label: int


def trace(
    points: ArrayLike, label: int, radius: float, axis: Any, shape: Shape, pen: Pen | None
) -> tuple[Array, Pen | None]:
    """The runs under a stroke that goes on from `pen`, and where it ends."""
    check_weight("radius", radius)
    if axis is not None and axis not in range(3 if len(shape) == 3 else 1):
        raise ValueError(f"axis must be None or, in a volume, 0, 1 or 2, but is {axis!r}")
    given = as_numbers("points", points).astype(np.float64)
    if given.size == 0:
        return np.empty((0, 3), np.int64), pen
    if given.ndim != 2 or given.shape[1] != len(shape):
        names = "(row, col)" if len(shape) == 2 else "(slice, row, col)"
        raise ValueError(f"points must be a list of {names}, but has shape {given.shape}")
    if not np.abs(given).max() <= _FARTHEST:
        raise ValueError(f"points must be finite and within {_FARTHEST:g}, but reach {np.abs(given).max()}")
    path = np.zeros((len(given), 3))
    path[:, -len(shape) :] = given
    if pen is not None and pen.label == label:
        path = np.concatenate((pen.point, path))
    if axis is None:
        flat = np.ptp(path.round(), axis=0) == 0
        axis = pen.axis if pen is not None and flat[pen.axis] else flat.argmax()
    order, (_, height, width) = [int(axis), *(a for a in range(3) if a != axis)], as_volume(shape)
    planar = path.take(order, axis=1)
    # The finest brush is one pixel wide, and so must not pass between pixels.
    snapped = slice(3 if radius < 0.75 else 1)
    planar[:, snapped] = planar[:, snapped].round()
    extents, strides = np.array((as_volume(shape), (height * width, width, 1)), np.int64).take(order, axis=1)
    runs = brush_runs(planar, max(float(radius), 0.5), extents, strides, order[2] == 2, as_int64(label))
    return runs, Pen(path[-1:], order[0], label)
