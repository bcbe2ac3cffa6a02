"""Decide the pixels along a boundary one by one.

A label's score at a pixel is its blurred share of the cells around, times how much the pixel resembles that label's
nearby sites. Scores then diffuse, though not across edges, and the highest wins.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import empty, f32, helper, i64, kernel, u32, u64, zeros
from ..compiling.lanes import LANES, chosen, every, larger, load_at, store_at
from ..regions.grid import Grid
from .sites import Sites
from .survey import MOST_LABELS, boundary_box, survey
from .tiles import MIXED, TILE
from .window import (
    SIDE,
    Window,
    blur,
    clear,
    diffuse,
    enlarge,
    fetch_pixels,
    link,
    load_pixels,
    locate,
    new_buffers,
    variance,
    window_over,
)

# The buffers, each with one value for every pixel of a window.
_INSIDE = 0  # 1 where it takes part
_CELL_Y, _CELL_X = 1, 2  # its place in the window, in cells
_COLOUR_GAP = 3  # its squared distance from a site, in all channels but the last
_SHARE = 4  # a label's share of the cells around it
_HALFWAY = 5  # what a filter holds between two passes
_TOTAL = 6  # of the labels' scores
_ACROSS, _DOWN = 7, 8  # how freely scores flow to its neighbours
_WINNER = 9  # the label with the highest score
_SCORES = 10  # one for each label
_COLOURS = _SCORES + MOST_LABELS  # one for each channel

_LEAST_VARIANCE = 1e-4  # below this there is only rounding


class Doubts(NamedTuple):
    """The band's soft result: how close a call each pixel's label is. Both arrays are empty where nobody asks."""

    rival: Array  # the value of the best other label, like the labels
    share: Array  # float32, the rival's part of the two scores. It is 0 away from the band, and at most ½ unless marked


@helper
def _square(x: np.float32) -> np.float32:
    return x * x


@helper
def _pull(unlike: np.float32, far: np.float32) -> np.float32:
    return _square(f32(1) / ((f32(1) + unlike) * far))


@helper
def _add_site(
    window: Window, buffers: Array, point: Array, z: float, colour_weight: float, falloff: float, score: Array
) -> None:
    """Add ((1 + colour distance²) (1 + distance²))⁻², both from a site's `point`."""
    m = window.margin
    ys, xs = buffers[_CELL_Y, m:], buffers[_CELL_X, m:]
    gaps, out = buffers[_COLOUR_GAP, m:], score[m:]
    y, x = f32(point[1] - window.top), f32(point[2] - window.left)
    in_depth = f32(1 + falloff * (point[0] - z) ** 2)
    last = len(point) - 4  # of the channels
    if last == 2:  # the usual colour image takes one pass
        a, b, c = buffers[_COLOURS, m:], buffers[_COLOURS + 1, m:], buffers[_COLOURS + 2, m:]
        own_a, own_b, own_c = point[3], point[4], point[5]
        for i in range(window.size):
            gap = _square(a[i] - own_a) + _square(b[i] - own_b) + _square(c[i] - own_c)
            out[i] += _pull(colour_weight * gap, in_depth + falloff * (_square(ys[i] - y) + _square(xs[i] - x)))
        return
    for channel in range(last):
        own, theirs = buffers[_COLOURS + channel, m:], point[3 + channel]
        for i in range(window.size):
            gaps[i] = _square(own[i] - theirs) + (gaps[i] if channel > 0 else f32(0))
    own, theirs, has_others = buffers[-1, m:], point[-1], f32(last > 0)
    for i in range(window.size):
        gap = has_others * gaps[i] + _square(own[i] - theirs)
        out[i] += _pull(colour_weight * gap, in_depth + falloff * (_square(ys[i] - y) + _square(xs[i] - x)))


@helper
def _likeness(
    window: Window,
    cell: Triple,
    buffers: Array,
    sites: Sites,
    nearby: Array,
    label: int,
    colour_weight: float,
    falloff: float,
    score: Array,
) -> None:
    """How much each pixel resembles the label's sites in the `nearby` regions."""
    z = (window.z + 0.5) / cell[0] - 0.5
    clear(window, score)
    for region in nearby:
        site = i64(region)
        while site >= 0:
            if sites.label[site] == label:
                _add_site(window, buffers, sites.points[site], z, f32(colour_weight), f32(falloff), score)
            site = i64(sites.following[site])


@helper
def _weigh_by_share(window: Window, cell: Triple, buffers: Array, cell_shares: Array, score: Array) -> None:
    """Multiply a score by its label's share of the cells, blurred in steps that halve from a cell to a pixel."""
    share, halfway, inside = buffers[_SHARE], buffers[_HALFWAY], buffers[_INSIDE]
    enlarge(window, cell, cell_shares, share)
    clear(window, halfway)
    dy, dx = 2 * cell[1], 2 * cell[2]
    while max(dy, dx) > 1:
        dy, dx = (dy + 1) // 2, (dx + 1) // 2
        blur(window, share, halfway, inside, dx)
        blur(window, halfway, share, inside, dy * window.pitch)
    own, blurred = score[window.margin :], share[window.margin :]
    for i in range(window.size):
        own[i] = (own[i] + f32(1e-20)) * blurred[i]


@helper
def _normalise(window: Window, buffers: Array, labels: int) -> None:
    """Make the scores sum to 1 at every pixel that takes part. The last is left for `_diffuse_scores` to derive."""
    total = buffers[_TOTAL, window.margin :]
    for at in range(labels):
        score = buffers[_SCORES + at, window.margin :]
        for i in range(window.size):
            total[i] = score[i] + (total[i] if at > 0 else f32(1e-30))
    for at in range(labels - 1):
        score = buffers[_SCORES + at, window.margin :]
        for i in range(window.size):
            score[i] /= total[i]


@helper
def _diffuse_scores(window: Window, cell: Triple, buffers: Array, labels: int, sharpness: float) -> None:
    """Diffuse in steps that halve from a cell to a pixel. The last label's score is what the others leave of 1."""
    halfway, across, down = buffers[_HALFWAY], buffers[_ACROSS], buffers[_DOWN]
    dy, dx = 2 * cell[1], 2 * cell[2]
    while max(dy, dx) > 1:
        dy, dx = (dy + 1) // 2, (dx + 1) // 2
        for axis in range(2):
            step = dy * window.pitch if axis else dx
            link(window, buffers[_COLOURS:], buffers[_INSIDE], step, sharpness, down if axis else across)
        for at in range(labels - 1):
            score = buffers[_SCORES + at]
            for turn in range(2 if max(dy, dx) > 1 else 4):
                source, target = (halfway, score) if turn % 2 else (score, halfway)
                diffuse(window, source, target, across, down, dx, dy * window.pitch)
    last = buffers[_SCORES + labels - 1, window.margin :]
    for at in range(labels - 1):
        score = buffers[_SCORES + at, window.margin :]
        for i in range(window.size):
            last[i] = (last[i] if at > 0 else f32(1)) - score[i]


@helper
def _pick_winners(window: Window, buffers: Array, labels: int) -> None:
    for i in range(0, window.size, LANES):
        best, picked = every(-1), every(0)
        for at in range(labels):
            score = load_at(buffers[_SCORES + at], window.margin + i)
            picked = chosen(score - best, every(at), picked)
            best = larger(best, score)
        store_at(buffers[_WINNER], window.margin + i, picked)


@helper
def _store(
    window: Window,
    cell: Triple,
    box: tuple[int, ...],
    buffers: Array,
    values: Array,
    marks: Array,
    out: Array,
    doubts: Doubts,
) -> None:
    """Write the winners' `values` to the unmarked pixels of `box`, and the doubts if they are asked for."""
    z = window.z
    left, right = box[1] * cell[2], min(box[3] * cell[2], out.shape[2])
    for y in range(box[0] * cell[1], min(box[2] * cell[1], out.shape[1])):
        first = window.margin + (y - window.top * cell[1]) * window.pitch + left - window.left * cell[2]
        winner, inside = buffers[_WINNER, first:], buffers[_INSIDE, first:]
        drawn, target = marks[z, y, left:right], out[z, y, left:right]
        for x in range(len(drawn)):
            if (drawn[x] == 0) & (inside[x] > 0):
                target[x] = values[u32(np.int32(winner[x]))]
        if doubts.share.size:
            rivals, shares = doubts.rival[z, y, left:], doubts.share[z, y, left:]
            for x in range(len(target)):
                own = other = f32(0)
                rival = values[0]
                for at in range(len(values)):
                    score = buffers[_SCORES + at, u64(first + x)]
                    is_own = values[at] == target[x]
                    rival = values[at] if (score > other) & (not is_own) else rival
                    own = max(own, score * f32(is_own))
                    other = max(other, score * f32(not is_own))
                rivals[x] = rival
                shares[x] = inside[x] * other / (own + other + f32(1e-30))


@kernel
def refine(
    grid: Grid,
    cells: Array,
    sites: Sites,
    colour_weight: float,
    falloff: float,
    sharpness: float,
    contrast: float,
    values: Array,
    doubts: Doubts,
    flags: Array,
    marks: Array,
    out: Array,
    start: int,
    stop: int,
) -> None:
    """Repaint the boundaries in the MIXED tiles of some rows of tiles.

    `colour_weight` and `falloff` weigh a squared distance from a site, in colour and in cells. Colours that spread
    less than `contrast` in a window are stretched to about that, so a faint edge is followed as a strong one is.
    """
    cell = grid.cell
    buffers = new_buffers(cell, _COLOURS + len(grid.colours))
    seen = zeros(sites.regions, np.bool_)
    nearby = empty(3 * SIDE * SIDE + 1, np.uint32)
    labels = empty(MOST_LABELS + 2, np.int32)
    shares = empty((MOST_LABELS + 2, SIDE, SIDE), np.float32)
    local_values = empty(MOST_LABELS, np.uint64)
    for row in range(start, stop):
        cz, ty = divmod(row, flags.shape[1])
        for tx in range(flags.shape[2]):
            if flags[cz, ty, tx] != MIXED:
                continue
            box = boundary_box(cells, cz, ty * TILE, tx * TILE, int(cell[0] > 1))
            top, left = max(box[0] - 1, 0), max(box[1] - 1, 0)
            bottom, right = min(box[2] + 1, cells.shape[1]), min(box[3] + 1, cells.shape[2])
            for z in range(cz * cell[0], min((cz + 1) * cell[0], len(out))):
                window = window_over(cell, z, top, left, bottom, right)
                fetch_pixels(window, cell, grid.levels, len(grid.colours))
                fetch_pixels(window, cell, marks, i64(1))
                fetch_pixels(window, cell, out, i64(1))
                regions, count = survey(window, grid, cells, seen, nearby, labels, shares)
                if not 1 < count <= MOST_LABELS:
                    continue
                load_pixels(window, grid, buffers[_COLOURS:], buffers[_INSIDE])
                locate(window, cell, buffers[_CELL_Y], buffers[_CELL_X])
                spread = float(variance(window, buffers[_COLOURS:], buffers[_INSIDE]))
                gain = 1 + contrast**2 / (spread + _LEAST_VARIANCE)
                by_colour = gain * colour_weight
                for at in range(count):
                    local_values[at] = u64(values[labels[at]])
                    score = buffers[_SCORES + at]
                    _likeness(window, cell, buffers, sites, nearby[:regions], labels[at], by_colour, falloff, score)
                    _weigh_by_share(window, cell, buffers, shares[at], score)
                _normalise(window, buffers, count)
                _diffuse_scores(window, cell, buffers, count, gain * sharpness)
                _pick_winners(window, buffers, count)
                _store(window, cell, box, buffers, local_values[:count], marks, out, doubts)
