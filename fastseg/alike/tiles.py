"""Cut a box into tiles, each with a window around it that holds all that its pixels depend on."""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from ..arrays import Triple
from .planes import padded_width

_FEWEST_ROWS = 16  # that a window counts for, so that its rows stay short

Ranges = tuple[range, ...]
"""A box, along z, y and x."""


class Tile(NamedTuple):
    core: Ranges
    window: Ranges


def whole(shape: Triple) -> Ranges:
    return tuple(map(range, shape))


def as_slices(box: Ranges) -> tuple[slice, ...]:
    return tuple(slice(side.start, side.stop) for side in box)


def corner_of(box: Ranges) -> Triple:
    return box[0].start, box[1].start, box[2].start


def shape_of(box: Ranges) -> Triple:
    return len(box[0]), len(box[1]), len(box[2])


def moved(box: Ranges, by: Ranges, sign: int) -> Ranges:
    """With a `sign` of -1, the box as seen from the corner of another. 1 undoes that."""
    shifts = (sign * side.start for side in by)
    return tuple(range(side.start + shift, side.stop + shift) for side, shift in zip(box, shifts, strict=True))


@lru_cache(maxsize=64)
def cut_up(box: Ranges, shape: Triple, margins: Triple, steps: Triple, most_pixels: float) -> tuple[Tile, ...]:
    """Tiles whose sides are multiples of `steps`. Their windows keep within `shape`, and if they can `most_pixels`."""
    counts = [1, 1, 1]
    while True:
        sides = [math.ceil(len(own) / count / step) * step for own, count, step in zip(box, counts, steps, strict=True)]
        depth, height, width = (
            min(side + 2 * own + 1, most) for side, own, most in zip(sides, margins, shape, strict=True)
        )
        divisible = [axis for axis in range(3) if sides[axis] > max(steps[axis], margins[axis])]
        if max(depth * height, _FEWEST_ROWS) * padded_width(width) <= most_pixels or not divisible:
            break
        counts[max(divisible, key=lambda axis: sides[axis] / (margins[axis] + 1))] += 1
    parts = (
        [own[start : start + side] for start in range(0, len(own), side)] for own, side in zip(box, sides, strict=True)
    )
    return tuple(Tile(core, _window(core, shape, margins)) for core in product(*parts))


def _window(core: Ranges, shape: Triple, margins: Triple) -> Ranges:
    # One more at the end, since a coarse pixel lies at the start of those that it stands for.
    return tuple(
        range(max(side.start - margin, 0), min(side.stop + margin + 1, extent))
        for side, margin, extent in zip(core, margins, shape, strict=True)
    )
