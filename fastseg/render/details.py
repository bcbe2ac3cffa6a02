"""Details: things finer than a region, traced pixel by pixel from the marks or the box that lie on them.

A detail grows over the pixels that are more like it than like the ground around them, for as long as it stays thin
and stands out.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import empty, f32, helper, i64, kernel, u32, u64, zeros
from ..prompts.form import Prompts
from ..regions.grid import Grid, in_box
from ..scene import Scene
from .probes import Probes, find_probes, is_start
from .surround import RING, median_colour, noise_of, read_ring, squared_gap
from .tiles import CLEAN, TILE

_MOST_PIXELS = 2**21
_THICK = 0.4  # a detail ends where more than this share of the ring looks like it,
_FADED = 0.16  # or its squared contrast falls below this share of the first,
_ABOVE_NOISE = 9.0  # or below this many times the variance of the ground
_BRIDGE = 0.5  # with this part of the likeness that it needs, a pixel still leads on to the next
_UNSEEN, _OPEN, _CLOSED = range(3)
_PRIME, _SCRAMBLE = 2**31 - 1, 1_327_217_885  # of the digest, whose products then fit 64 bits


class Details(NamedTuple):
    pixels: Array  # int32 rows of z, y, x and label
    digest: Array  # for each region, a number that changes with the details in it


def trace_details(scene: Scene, prompts: Prompts, labels: Array) -> Details:
    grid, weights, marks = scene.grid, scene.method.tuning, prompts.marks.image
    digest = np.zeros(len(labels), np.int64)
    probes = find_probes(grid, scene.graph, prompts, labels, weights) if scene.has_details else None
    if probes is None:
        return Details(np.empty((0, 4), np.int32), digest)
    # Memory that is never touched costs nothing, so these are cheap in a large image too.
    queue = np.empty((min(marks.size, _MOST_PIXELS), 4), np.int32)
    seen = np.zeros(marks.shape, bool)
    count = _trace(grid, labels, marks, prompts.values, probes, weights.detail_share, seen, queue)
    count = _keep_found(grid, probes.label, prompts.values, queue[:count], digest)
    return Details(queue[:count], digest)


@helper
def _likeness(pixel: Array, colour: Array, ground: Array) -> np.float32:
    """How far a pixel lies on the way from the ground's colour to the detail's, or 0 if it is far from that way."""
    span, to_colour = squared_gap(colour, ground) + f32(1), squared_gap(pixel, colour)
    along = (span + squared_gap(pixel, ground) - to_colour + f32(1)) / (f32(2) * span)
    return along if to_colour <= span else f32(0)


@helper
def _is_open(
    ring: Array, colour: Array, contrast: np.float32, above_noise: float, scratch: Array, ground: Array
) -> bool:
    """Fill in the `ground`, and return whether a detail of this colour would be thin there and stand out."""
    alike = 0
    for at in range(len(ring)):
        alike += int(4 * squared_gap(ring[at], colour) < contrast)
    if len(ring) == 0 or alike > _THICK * len(ring):
        return False
    median_colour(ring, scratch, ground)
    least = max(_FADED * contrast, above_noise * noise_of(ring, ground, scratch))
    return bool(squared_gap(colour, ground) > least)


@helper
def _may_take(probes: Probes, probe: int, value: int, holder: int, mark: int) -> bool:
    """A detail takes its own marks, and the unmarked pixels of its own regions and of the ground that it lies on."""
    if mark != 0:
        return mark == value
    return bool(probes.must_find[probe] or holder == probes.label[probe] or holder == probes.ground[probe])


@helper
def _around(entry: Array, shape: tuple[int, ...]) -> tuple[int, ...]:
    z, y, x = i64(entry[0]), i64(entry[1]), i64(entry[2])
    return max(z - 1, 0), max(y - 1, 0), max(x - 1, 0), min(z + 2, shape[0]), min(y + 2, shape[1]), min(x + 2, shape[2])


@kernel
def _trace(
    grid: Grid, labels: Array, marks: Array, values: Array, probes: Probes, needed: float, seen: Array, queue: Array
) -> int:
    """Grow all details at one pace, into `queue`: z, y, x and the probe, or ~probe for a bridge. Returns its length."""
    depth, height, width = grid.regions.shape
    channels = grid.levels.shape[3]
    # What is known of the ground around each patch of 2 × 2 cells.
    state = zeros((depth, height // 2 + 1, width // 2 + 1), np.uint8)
    grounds = empty((depth, height // 2 + 1, width // 2 + 1, channels), np.float32)
    ring, regions, scratch = empty((RING, channels), np.float32), empty(RING, np.uint32), empty(RING, np.float32)
    size = 0
    head = -len(probes.label)  # first come the probes' windows, and then the neighbours of each pixel found
    while head < size:
        if head < 0:
            probe, least, only_marks = head + len(probes.label), needed, probes.is_marked[head]
            z0, y0, x0, z1, y1, x1 = probes.window[probe]
        else:
            tag = i64(queue[head, 3])
            probe, least, only_marks = max(tag, ~tag), needed * (1 if tag < 0 else _BRIDGE), False
            z0, y0, x0, z1, y1, x1 = _around(queue[head], seen.shape)
        head += 1
        value, colour = values[probes.label[probe]], probes.colour[probe]
        for z in range(z0, z1 if probes.contrast[probe] >= 0 else z0):
            for y in range(y0, y1):
                for x in range(x0, x1):
                    if seen[u64(z), u64(y), u64(x)] or not is_start(grid, marks, value, only_marks, z, y, x):
                        continue
                    cz, cy, cx = u32(z) // u32(grid.cell[0]), u32(y) // u32(grid.cell[1]), u32(x) // u32(grid.cell[2])
                    holder, mark = labels[grid.regions[cz, cy, cx]], i64(marks[z, y, x])
                    if holder == len(values):  # an island of the mask that has no prompts
                        continue
                    if not (_may_take(probes, probe, value, holder, mark) and in_box(probes.fence, probe, z, y, x)):
                        continue
                    patch = cz, cy // 2, cx // 2
                    if state[patch] == _UNSEEN:
                        count = read_ring(grid, probes.ring, z, y, x, ring, regions)
                        above_noise = 0.0 if probes.must_find[probe] else _ABOVE_NOISE
                        is_open = _is_open(
                            ring[:count], colour, probes.contrast[probe], above_noise, scratch, grounds[patch]
                        )
                        state[patch] = _OPEN if is_open else _CLOSED
                    likeness = f32(probes.must_find[probe])
                    if state[patch] == _OPEN:
                        likeness = _likeness(grid.levels[z, y, x], colour, grounds[patch])
                    if likeness >= least and size < len(queue):
                        seen[z, y, x] = True
                        queue[size, 0], queue[size, 1], queue[size, 2] = z, y, x
                        queue[size, 3] = probe if likeness >= needed else ~probe
                        size += 1
    return size


@kernel
def _keep_found(grid: Grid, label_of: Array, values: Array, queue: Array, digest: Array) -> int:
    """Drop the bridges, and put labels in place of probes. Returns how many pixels are left."""
    _, height, width, _ = grid.levels.shape
    deep, tall, wide = grid.cell
    count = 0
    for at in range(len(queue)):
        z, y, x, probe = queue[at]
        if probe >= 0:
            queue[count, 0], queue[count, 1], queue[count, 2], queue[count, 3] = z, y, x, label_of[probe]
            count += 1
            place = (i64(z) * height + y) * width + x
            mixed = (place * _SCRAMBLE + values[label_of[probe]] % _PRIME + 1) % _PRIME
            digest[grid.regions[z // deep, y // tall, x // wide]] += mixed * mixed % _PRIME * mixed % _PRIME + 1
    return count


@kernel
def paint_details(cell: Triple, pixels: Array, values: Array, flags: Array, out: Array) -> None:
    """Those in the flagged tiles."""
    for at in range(len(pixels)):
        z, y, x, label = pixels[at]
        if flags[z // cell[0], y // (TILE * cell[1]), x // (TILE * cell[2])] != CLEAN:
            out[z, y, x] = u64(values[label])
