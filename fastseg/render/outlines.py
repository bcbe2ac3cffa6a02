"""Polygons around each label's pixels."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, as_codes, read_only
from ..checks import as_numbers, check_pixel_map, check_weight
from ..compiling.jit import empty, helper, i64, kernel, zeros
from ..regions.runs import FIRST, VALUE, marked_runs

_Y, _X, _RING = range(3)  # columns of the corners. The last is the label's value at a ring's first corner, and else 0

# Right, down, left and up: a step, and the pixel that lies ahead and to the right of the corner where it ends.
_STEPS = (0, 1), (1, 0), (0, -1), (-1, 0)
_AHEAD = (0, 0), (0, -1), (-1, -1), (-1, 0)
_UP = 3


def outlines(labels: ArrayLike, tolerance: float = 0.0) -> dict[int, list[Array]]:
    """Each label's polygons, as float arrays of (row, col) that do not repeat their first point. 0 has none.

    Pixels' centres are at whole numbers, so their edges are at halves. No point of the exact outline is more than
    `tolerance` pixels from its polygon, nor the other way round. On the screen, outer polygons run clockwise and
    holes the other way. Pixels that meet only at a corner are separate pieces.

    >>> import fastseg
    >>> fastseg.outlines([[0, 7, 7], [0, 7, 7]])[7][0].tolist()
    [[-0.5, 0.5], [-0.5, 2.5], [1.5, 2.5], [1.5, 0.5]]
    """
    given = as_numbers("labels", labels)
    if given.ndim != 2:
        raise ValueError(f"labels must have two axes, but has shape {given.shape}: take a volume slice by slice")
    check_pixel_map("labels", given, given.shape)
    check_weight("tolerance", tolerance)
    if given.size == 0:
        return {}
    if given.dtype.kind in "if" and given.min() < 0:
        raise ValueError(f"labels must not be negative, but hold {given.min()}: 0 is for no label")
    return trace_rings(given, tolerance)


def trace_rings(labels: Array, tolerance: float, inset: bool = False) -> dict[int, list[Array]]:
    """`outlines`, unchecked. With `inset` they run through the centres of the outermost pixels."""
    codes = read_only(as_codes(labels))
    runs = marked_runs(codes)
    corners = np.empty((4 * len(runs), 3), np.int64)  # each corner is at an end of a run
    corners = corners[: _trace(codes[0], runs, corners)]
    is_kept = np.ones(len(corners), bool)
    if tolerance > 0:
        _simplify(corners, float(tolerance), is_kept)
    points = corners[:, :_RING] - 0.5
    if inset:
        points += _inward(corners)
    corners, points = corners[is_kept], points[is_kept]
    starts = corners[:, _RING].nonzero()[0]
    polygons: dict[int, list[Array]] = {}
    bounds = [*starts.tolist(), len(points)]
    for ring, label in enumerate(corners[starts, _RING].astype(np.uint64).tolist()):
        polygons.setdefault(label, []).append(points[bounds[ring] : bounds[ring + 1]])
    return dict(sorted(polygons.items()))


def _inward(corners: Array) -> Array:
    """From each corner, half a pixel to the right of both edges that meet there."""
    firsts = corners[:, _RING].nonzero()[0]
    following = np.arange(1, len(corners) + 1)
    following[np.roll(firsts, -1) - 1] = firsts
    down, right = np.sign(corners[following, :_RING] - corners[:, :_RING]).T
    normals = np.column_stack([right, -down]) / 2
    inward = normals.copy()
    inward[following] += normals
    return inward


@helper
def _holds(labels: Array, value: int, y: int, x: int) -> bool:
    return 0 <= y < labels.shape[0] and 0 <= x < labels.shape[1] and i64(labels[y, x]) == value


@kernel
def _trace(labels: Array, runs: Array, corners: Array) -> int:
    """Walk along the pixels' edges with the label on the right. Every ring goes up the left end of some run."""
    width = labels.shape[1]
    is_walked = zeros(labels.shape, np.bool_)  # a pixel's left edge
    count = 0
    for run in range(len(runs)):
        top, left = divmod(runs[run, FIRST], width)
        if is_walked[top, left]:
            continue
        value = ring = runs[run, VALUE]
        y, x, way = top, left, _UP
        while not (way == _UP and is_walked[y, x]):
            if way == _UP:
                is_walked[y, x] = True
            leftward = (way + 3) % 4
            if not _holds(labels, value, y + _AHEAD[way][0], x + _AHEAD[way][1]):
                turned = (way + 1) % 4
            else:
                turned = leftward if _holds(labels, value, y + _AHEAD[leftward][0], x + _AHEAD[leftward][1]) else way
            if turned != way:
                corners[count, _Y], corners[count, _X], corners[count, _RING] = y, x, ring
                count += 1
                ring = 0
            way = turned
            y, x = y + _STEPS[way][0], x + _STEPS[way][1]
    return count


@helper
def _farthest(ring: Array, first: int, last: int) -> tuple[int, float]:
    """Of the corners between two, the one farthest from the segment that joins those, and its squared distance."""
    y, x = ring[first, _Y], ring[first, _X]
    dy, dx = ring[last % len(ring), _Y] - y, ring[last % len(ring), _X] - x
    found, most = first, -1.0
    for at in range(first + 1, last):
        py, px = ring[at, _Y] - y, ring[at, _X] - x
        along = min(max((py * dy + px * dx) / max(dy * dy + dx * dx, 1), 0.0), 1.0)
        square = (py - along * dy) ** 2 + (px - along * dx) ** 2
        found, most = (at, square) if square > most else (found, most)
    return found, most


@helper
def _twice_area(ring: Array, is_kept: Array) -> int:
    total = earlier = 0
    for at in range(1, len(ring) + 1):
        own = at % len(ring)
        if is_kept[own]:
            total += ring[earlier, _X] * ring[own, _Y] - ring[earlier, _Y] * ring[own, _X]
            earlier = own
    return total


@helper
def _thin_out(ring: Array, tolerance: float, is_kept: Array, stack: Array) -> None:
    """Douglas and Peucker's way: keep the farthest corner of each stretch, until all are within the tolerance."""
    for at in range(1, len(ring)):
        is_kept[at] = False
    first, stack[0], size = 0, len(ring), 1
    while size:
        at, square = _farthest(ring, first, stack[size - 1])
        if square > tolerance * tolerance:
            is_kept[at] = True
            stack[size] = at
            size += 1
        else:
            size -= 1
            first = stack[size]


@kernel
def _simplify(corners: Array, tolerance: float, is_kept: Array) -> None:
    """A ring that would lose half of its area, and with that perhaps its winding, gets a smaller tolerance."""
    stack = empty(len(corners) + 1, np.int64)
    start = 0
    for stop in range(1, len(corners) + 1):
        if stop == len(corners) or corners[stop, _RING] != 0:
            ring, own = corners[start:stop], is_kept[start:stop]
            area, allowed = _twice_area(ring, own), tolerance
            _thin_out(ring, allowed, own, stack)
            while _twice_area(ring, own) / area <= 0.5:
                allowed /= 2
                _thin_out(ring, allowed, own, stack)
            start = stop
