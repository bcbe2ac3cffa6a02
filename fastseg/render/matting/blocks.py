"""Large photos are matted in overlapping blocks, which bounds the memory and gives each core its own work."""

import math
from collections.abc import Callable
from itertools import pairwise, product
from typing import NamedTuple

from ...arrays import Shape
from ...compiling.threads import in_bands
from .strips import whole_lanes

SIDE = 512
_BLOCKS_PER_THREAD = 12  # so that those in work hold a few bytes for each pixel of the photo, on any number of cores
_WHOLE = 1 << 20  # pixels, up to which a photo is one block

Window = tuple[slice, slice]


class Block(NamedTuple):
    read: Window
    """What it sees of the photo. This starts at multiples of LANES."""
    written: Window
    """The part of the photo that it answers for."""
    inner: Window
    """That part again, within `read`."""


def in_blocks(work: Callable[[Block], None], shape: Shape, margin: int) -> None:
    side = max(shape) if math.prod(shape) <= _WHOLE else SIDE
    spans = [_spans(extent, side, whole_lanes(margin)) for extent in shape]
    blocks = [Block(*zip(rows, columns, strict=True)) for rows, columns in product(*spans)]
    waiting = iter(blocks)

    def take_turns(start: int, stop: int) -> None:
        for block in waiting:  # not a band each, since the boundary may lie all in one
            work(block)

    threads = max(len(blocks) // _BLOCKS_PER_THREAD, min(len(blocks), 2))
    in_bands(take_turns, count=threads, pixels=math.prod(shape))


def _spans(extent: int, side: int, margin: int) -> list[tuple[slice, slice, slice]]:
    count = -(-extent // side)
    cuts = [*range(0, extent, whole_lanes(-(-extent // count))), extent]
    spans = []
    for start, stop in pairwise(cuts):
        first = max(start - margin, 0)
        spans.append((slice(first, stop + margin), slice(start, stop), slice(start - first, stop - first)))
    return spans
