"""What is connected to a stroke.

Pixels that share a face are. So are two that meet at a corner where their label has no other way, as in a thin line.
"""

import numpy as np

from ..arrays import Array, read_only
from ..compiling.jit import empty, helper, i64, kernel, u64
from ..graph.buckets import position
from ..regions.runs import FIRST, LENGTH, VALUE

_ROWS = (0, 0), (0, -1), (0, 1), (-1, 0), (1, 0)  # a run's own and those beside it, as steps in z and y


def connected(changes: Array, seeds: Array, column: int, picture: Array) -> Array:
    """Whether each of the `changes` to a `picture` is connected to `seeds`, by runs that agree in a `column`."""
    is_reached = np.zeros(len(changes), bool)
    if len(changes) and len(seeds):
        _connect(changes, seeds, column, read_only(picture), is_reached)
    return is_reached


@helper
def _meets(
    picture: Array, label: int, z: int, y: int, left: int, right: int, dz: int, dy: int, start: int, stop: int
) -> bool:
    """Whether a run from `left` to `right` meets one from `start` to `stop`, which is no more than a corner away."""
    if (dz == 0 and dy == 0) or (start < right and left < stop):
        return True
    ours, theirs = (right - 1, start) if start == right else (left, stop - 1)
    return i64(picture[z, y, theirs]) != label and i64(picture[z + dz, y + dy, ours]) != label


@kernel
def _connect(changes: Array, seeds: Array, column: int, picture: Array, is_reached: Array) -> None:
    depth, height, width = picture.shape
    ends, stack = empty(len(changes), np.int64), empty(len(changes), np.int64)
    for at in range(len(changes)):
        ends[at] = changes[at, FIRST] + changes[at, LENGTH]
    size = seed = 0
    while size or seed < len(seeds):
        if size:
            size -= 1
            run = changes[stack[size]]
        else:
            run = seeds[seed]
            seed += 1
        line, left = divmod(run[FIRST], width)
        z, y = divmod(line, height)
        right, label = left + run[LENGTH], run[column]
        for dz, dy in _ROWS:
            if not (0 <= z + dz < depth and 0 <= y + dy < height):
                continue
            origin = ((z + dz) * height + y + dy) * width
            for at in range(position(ends, origin + max(left, 1)), len(changes)):
                start, stop = changes[at, FIRST] - origin, ends[at] - origin
                if start > min(right, width - 1) or stop < max(left, 1):
                    break
                if is_reached[at] or changes[at, column] != label:
                    continue
                if _meets(picture, label, z, y, left, right, dz, dy, start, stop):
                    is_reached[at] = True
                    stack[size] = at
                    size += 1


@kernel
def borders_others(runs: Array, picture: Array) -> bool:
    """Whether any pixel in or beside some runs has another label than their value."""
    depth, height, width = picture.shape
    for run in range(len(runs)):
        line, left = divmod(runs[run, FIRST], width)
        z, y = divmod(line, height)
        label, found = u64(runs[run, VALUE]), False
        for dz, dy in _ROWS:
            if 0 <= z + dz < depth and 0 <= y + dy < height:
                for own in picture[z + dz, y + dy, max(left - 1, 0) : left + runs[run, LENGTH] + 1]:
                    found |= own != label
        if found:
            return True
    return False
