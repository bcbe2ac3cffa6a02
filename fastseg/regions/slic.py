"""SLIC superpixels (Achanta et al., 2012), pixel by pixel so that the inner loops vectorise.

Centres start on a grid, and a pixel is compared with the two nearest along each axis. `centres` has a row for
each: z, y, x in cells, then its colour.
"""

import math
from functools import lru_cache

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import empty, f32, helper, kernel, u32, u64, zeros
from ..compiling.lanes import LANES, chosen, every, fill_from, load_at, smaller, store_at
from ..compiling.threads import in_bands
from ..graph.buckets import nth_least
from ..weights import Weights
from .cells import Cells, region_steps
from .components import BEYOND_ANY_STEP, Pieces, absorb_fragments, connect_runs

_WORK_PER_CELL = 3  # as `in_bands` counts it
_KINDS = 32  # times the most centres, this still fits 32 bits
_STALLED = 0.9  # with this share of the pieces left after merging, most are islands of the mask
_STEPS = 127  # between cells, about, from which the compactness is taken
_OUTSIDE = 0xFFFFFFFF

# Rows of centres that are spread over the cells. The first is the weighted squared distance along z and x.
_ACROSS, _Y, _X, _COLOUR = range(4)


def slic(cells: Cells, count: float, weights: Weights) -> Pieces:
    """Connected regions from about `count` centres.

    A colour difference of the compactness weighs as much as a region's width. No region spans a wall, which is a
    far larger one: lines, walls and specks stay regions of their own, however small.
    """
    colours = cells.colours
    shape = colours.shape[1:]
    grid, stride, sides = _layout(shape, cells.extent, count / _cover(cells))
    compactness = _compactness(colours, weights)
    axis_weights = np.array([(compactness * side) ** 2 for side in sides], np.float32)

    nearest = np.empty(shape, np.uint32)
    centres = np.zeros((math.prod(grid), 3 + len(colours)), np.float32)
    tile_grid(grid, nearest)
    wall = min(weights.wall * compactness + weights.least_wall, BEYOND_ANY_STEP)
    for rows, far in ((stride, math.inf), (1, wall**2)):
        move_centres(colours, nearest, stride, centres)
        work = _WORK_PER_CELL * nearest.size // rows
        in_bands(assign, colours, centres, grid, axis_weights, far, rows, nearest, count=shape[1], pixels=work)
    if cells.inside is not None:
        nearest[~cells.inside] = _OUTSIDE

    pieces = connect_runs(nearest)
    is_fragment = pieces.sizes() < math.ceil(weights.fragment * nearest.size / len(centres))
    pieces = absorb_fragments(pieces, is_fragment, colours, cells.inside, wall)
    while (found := pieces.number) > weights.most_regions * len(centres):  # the image is full of walls
        sizes = pieces.sizes()
        pieces = absorb_fragments(pieces, sizes <= np.median(sizes), colours, cells.inside)
        if pieces.number > _STALLED * found:
            break
    return pieces


def centres_placed(cells: Cells, count: float) -> float:
    """About how many centres `slic` has inside the mask when asked for `count`, since its grid has whole rows."""
    cover = _cover(cells)
    grid, _, _ = _layout(cells.colours.shape[1:], cells.extent, count / cover)
    return math.prod(grid) * cover


def _cover(cells: Cells) -> float:
    return 1.0 if cells.inside is None else max(cells.inside.mean(), 1e-9)


@lru_cache(maxsize=64)
def _layout(shape: Triple, extent: tuple[float, ...], count: float) -> tuple[Triple, int, list[float]]:
    """The grid of centres, the stride at which to sample cells, and a cell's sides in region widths."""
    steps = region_steps(shape, extent, count)
    depth, height, width = grid = [round(cells / step) for cells, step in zip(shape, steps, strict=True)]
    length = min((step * side for step, side, n in zip(steps, extent, grid, strict=True) if n > 1), default=1)
    # Centres barely change when they are fitted to a sample, as long as each block holds some of it.
    stride = max(int(min(steps[1:]) / 2), 1)
    return (depth, height, width), stride, [side / length for side in extent]


def _compactness(colours: Array, weights: Weights) -> float:
    """Some times the median step between neighbouring cells, on a sample. Cells outside a mask do not count.

    Where most of the image is flat, the steps in the rest count too, up to a bound: they may be noise, or all edges.
    """
    typical, uneven = (weights.noise_compactness * step for step in _median_steps(colours))
    return max(weights.compactness, typical, min(uneven, weights.flat_compactness))


@kernel
def _median_steps(colours: Array) -> tuple[float, float]:
    """Of all in a sample, and of those above 0."""
    planes = colours.reshape(len(colours), -1)
    stride = planes.shape[1] // _STEPS | 1
    squares = zeros(planes.shape[1] // stride + 1, np.float32)
    count = flat = 0
    for cell in range(1, planes.shape[1], stride):
        if planes[0, cell] > 0:
            for c in range(len(planes)):
                squares[count] += (planes[c, cell] - planes[c, cell - 1]) ** 2
            flat += squares[count] == 0
            count += 1
    if flat == count:
        return 0.0, 0.0
    typical, uneven = nth_least(squares[:count], count // 2), nth_least(squares[:count], (flat + count) // 2)
    return math.sqrt(np.float64(typical)), math.sqrt(np.float64(uneven))


@helper
def _first_centre(position: int, size: int, count: int) -> int:
    """Along one axis, the lower of the two grid centres around a position."""
    return max(min(((2 * position + 1) * count - size) // (2 * size), count - 2), 0)


@kernel
def tile_grid(grid: Triple, nearest: Array) -> None:
    """The first assignment: each cell goes to the block of the grid that it lies in."""
    shape = nearest.shape
    columns = empty(shape[2], np.uint32)
    for x in range(shape[2]):
        columns[x] = (2 * x + 1) * grid[2] // (2 * shape[2])
    for z in range(shape[0]):
        for y in range(shape[1]):
            plane = (2 * z + 1) * grid[0] // (2 * shape[0])
            line = (2 * y + 1) * grid[1] // (2 * shape[1])
            first = u32((plane * grid[1] + line) * grid[2])
            target = nearest[z, y]
            for x in range(shape[2]):
                target[x] = first + columns[x]


@kernel
def move_centres(colours: Array, nearest: Array, stride: int, centres: Array) -> None:
    """Move each centre to the mean of its cells, reading every `stride`-th row and column."""
    channels, depth, height, width = colours.shape
    sums = zeros((len(centres), 4 + channels), np.float32)
    for z in range(depth):
        for y in range(stride // 2, height, stride):
            owners = nearest[z, y]
            for x in range(u64(stride // 2), u64(width), u64(stride)):
                owner = owners[x]
                sums[owner, 0] += f32(1)
                sums[owner, 1] += f32(z)
                sums[owner, 2] += f32(y)
                sums[owner, 3] += f32(x)
            for c in range(channels):
                values = colours[c, z, y]
                for x in range(u64(stride // 2), u64(width), u64(stride)):
                    sums[owners[x], 4 + c] += values[x]
    for centre in range(len(centres)):
        if sums[centre, 0] > 0:
            for f in range(3 + channels):
                centres[centre, f] = sums[centre, 1 + f] / sums[centre, 0]


@helper
def _kind_of_misfit(colours: Array, z: int, y: int, x: int, centre: Array) -> int:
    """From 1 up, by the channel in which a cell differs most from its centre, and which way."""
    kind = 0
    most = f32(-1)
    for c in range(len(colours)):
        gap = colours[c, z, y, x] - centre[3 + c]
        kind = 2 * c + (gap > 0) if abs(gap) > most else kind
        most = max(most, abs(gap))
    return 1 + kind % _KINDS


@helper
def _spread_centres(centres: Array, starts: Array, side: int, weights: Array, z: int, xs: Array, rows: Array) -> None:
    """A row of `centres` as rows with an entry for each cell: that of the first or the second centre around it."""
    for column in range(len(starts) - 1):
        centre, first, count = centres[column + side], starts[column], starts[column + 1] - starts[column]
        fill_from(rows[_ACROSS], first, count, weights[0] * (centre[0] - f32(z)) ** 2)
        for row in range(1, len(centre)):
            fill_from(rows[row], first, count, centre[row])
    across, places = rows[_ACROSS], rows[_X]
    for x in range(0, len(xs), LANES):
        gap = load_at(places, x) - load_at(xs, x)
        store_at(across, x, load_at(across, x) + every(weights[2]) * gap * gap)


@helper
def _try_centres(
    spread: Array, tried: Array, line: Array, y: int, weight: np.float32, least: Array, picks: Array
) -> None:
    """The `least` distance of each of a `line` of cells from some centres, and which of them has it.

    `tried` has a row for each: its set of rows in `spread`, and its offset, which is what `picks` gets.
    """
    (_, rows, pitch), (channels, width) = spread.shape, line.shape
    for x in range(0, width, LANES):
        best, pick = every(np.inf), every(0)
        for turn in range(len(tried)):
            at = tried[turn, 0] * rows * pitch + x
            gap = load_at(spread, at + _Y * pitch) - every(y)
            distance = load_at(spread, at + _ACROSS * pitch) + every(weight) * gap * gap
            for c in range(channels):
                gap = load_at(line, c * width + x) - load_at(spread, at + (_COLOUR + c) * pitch)
                distance = distance + gap * gap
            pick = chosen(best - distance, every(tried[turn, 1]), pick)
            best = smaller(distance, best)
        store_at(least, x, best)
        store_at(picks, x, pick)


@kernel
def assign(
    colours: Array,
    centres: Array,
    grid: Triple,
    weights: Array,
    far: float,
    stride: int,
    nearest: Array,
    start: int,
    stop: int,
) -> None:
    """Give each cell of every `stride`-th row in start:stop to its nearest centre.

    `weights` scale the squared distance along z, y and x against the squared colour distance. A cell that is
    `far` from all centres gets a number of its own kind of misfit, so that no region runs across a line or a wall.
    """
    channels, depth, height, width = colours.shape
    padded = -(-width // LANES) * LANES
    columns = empty(width, np.uint32)  # the first of the two centres around each cell
    starts = zeros(max(grid[2], 2), np.int64)  # of the cells that have each as their first
    for x in range(width):
        columns[x] = _first_centre(x, width, grid[2])
        starts[columns[x] + 1] += 1
    for column in range(1, len(starts)):
        starts[column] += starts[column - 1]
    # A row of centres keeps its slot for as long as it is a candidate.
    spread = zeros((8, _COLOUR + channels, padded + 2 * LANES), np.float32)
    line = zeros((channels, padded), np.float32)
    least, picks = empty(padded, np.float32), empty(padded, np.float32)
    xs = empty(padded, np.float32)
    for x in range(padded):
        xs[x] = x
    held, tried = empty(4, np.int64), empty((8, 2), np.int32)
    for z in range(depth):
        for slot in range(4):
            held[slot] = -1
        for y in range(start + (stride // 2 - start) % stride, stop, stride):
            for c in range(channels):
                values, copy = colours[c, z, y], line[c]
                for x in range(width):
                    copy[x] = values[x]
            plane, row = _first_centre(z, depth, grid[0]), _first_centre(y, height, grid[1])
            corner = (plane * grid[1] + row) * grid[2]
            count = 0
            for dz in range(min(grid[0], 2)):
                for dy in range(min(grid[1], 2)):
                    slot = 2 * dz + (row + dy) % 2
                    offset = (dz * grid[1] + dy) * grid[2]
                    first = corner + offset
                    for dx in range(min(grid[2], 2)):
                        if held[slot] != first:
                            _spread_centres(centres[first:], starts, dx, weights, z, xs, spread[2 * slot + dx])
                        tried[count, 0], tried[count, 1] = 2 * slot + dx, offset + dx
                        count += 1
                    held[slot] = first
            _try_centres(spread, tried[:count], line, y, weights[1], least, picks)
            best, misfits = nearest[z, y], False
            for x in range(width):
                best[x] = u32(corner) + columns[x] + u32(np.int32(picks[x]))
                misfits |= least[x] > f32(far)
            for x in range(width if misfits else 0):
                if least[x] > f32(far):
                    best[x] += u32(len(centres) * _kind_of_misfit(colours, z, y, x, centres[best[x]]))
