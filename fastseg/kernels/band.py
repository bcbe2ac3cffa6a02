"""Decide the pixels along a boundary one by one, in a window around one tile.

A label's score at a pixel is its blurred share of the nearby cells, times how much the pixel resembles that
label's nearby sites. Scores are then smoothed, though not across edges. The result depends on nothing outside the
window, which is what lets an editor redo only the tiles near a change.

Window buffers are flat, so that every loop is long and vectorises. Blank margins part and surround their rows.
"""

from typing import NamedTuple

import numpy as np

from .colour import to_lab
from .grid import Grid
from .jit import Array, helper

f32 = np.float32

TILE = 12
"""Cells along a tile's side."""

HALO = 2
"""Cells around a tile that its window takes in."""

SIDE = TILE + 2 * HALO


class Sites(NamedTuple):
    """Local colour samples: every region, then the marks in split regions, each chained to its region."""

    label: Array
    centre: Array  # (3, sites), in cells
    colour: Array  # (channels, sites)
    following: Array  # the next site of the same region, or -1
    scale: Array  # of distance along z, y and x


class Window(NamedTuple):
    """Scratch space. A pixel at (y, x) in the window is entry y × pitch + x of each buffer."""

    pitch: int
    margin: int
    colours: Array
    inside: Array  # 1 or 0
    place: Array  # y and x, in cells
    spare: Array  # working buffers, with a margin before and after


@helper
def new_window(cell: tuple[int, int, int], channels: int) -> Window:
    pitch = (SIDE + 1) * cell[2]
    size, margin = -(-SIDE * cell[1] * pitch // 64) * 64, cell[1] * pitch
    place = np.empty((2, size), np.float32)
    for i in range(size):
        place[0, i], place[1, i] = (i // pitch + 0.5) / cell[1] - 0.5, (i % pitch + 0.5) / cell[2] - 0.5
    colours, inside = np.zeros((channels, size + margin), np.float32), np.zeros(size + margin, np.float32)
    return Window(pitch, margin, colours, inside, place, np.zeros((6, size + 2 * margin), np.float32))


@helper
def _load_pixels(window: Window, grid: Grid, z: int, top: int, left: int) -> None:
    _, height, width, channels = grid.levels.shape
    top, left = top * grid.cell[1], left * grid.cell[2]
    first, last = max(left, 0), min(left + SIDE * grid.cell[2], width)
    inside, colours, levels = window.inside, window.colours, grid.levels.reshape(-1)
    for i in range(len(inside)):
        inside[i] = 0
    for y in range(max(top, 0), min(top + SIDE * grid.cell[1], height)):
        at, source = (
            np.uint64((y - top) * window.pitch + first - left),
            ((z * height + y) * width + first) * channels,
        )
        for c in range(channels):
            for x in range(last - first):
                colours[c, at + np.uint64(x)] = levels[np.uint64(source + x * channels + c)]
        for x in range(last - first):
            inside[at + np.uint64(x)] = grid.mask.size == 0 or grid.mask[z, y, first + x]
    for c in range(channels):
        for i in range(len(inside)):
            colours[c, i] *= inside[i]
    to_lab(colours, np.int64(0), window.place.shape[1])


@helper
def _blur(source: Array, target: Array, inside: Array, margin: int, step: int) -> None:
    """A 1-2-1 blur, unscaled. No step is longer than a cell, so nothing jumps a gap in the mask."""
    before, own, after, out = (
        source[margin - step :],
        source[margin:],
        source[margin + step :],
        target[margin:],
    )
    for i in range(len(source) - 2 * margin):
        out[i] = (before[i] + own[i] + own[i] + after[i]) * inside[i]


@helper
def _nearby_share(window: Window, cell: tuple[int, int, int], shares: Array) -> Array:
    """Enlarge `shares` (SIDE, SIDE) to pixels, and blur it."""
    prior, other = window.spare[0], window.spare[1]
    for i in range(len(prior)):
        prior[i] = 0
    for y in range(SIDE):
        row = prior[window.margin + y * cell[1] * window.pitch :]
        for dx in range(cell[2]):
            for x in range(SIDE):
                row[np.uint64(x * cell[2] + dx)] = shares[y, x]
        for dy in range(1, cell[1]):
            copy = row[dy * window.pitch :]
            for x in range(window.pitch):
                copy[x] = row[x]
    dy, dx = cell[1], cell[2]
    for _ in range(2 if max(dy, dx) == 1 else 1):
        _blur(prior, other, window.inside, window.margin, dx)
        _blur(other, prior, window.inside, window.margin, dy * window.pitch)
    while max(dy, dx) > 1:
        dy, dx = (dy + 1) // 2, (dx + 1) // 2
        _blur(prior, other, window.inside, window.margin, dx)
        _blur(other, prior, window.inside, window.margin, dy * window.pitch)
    return prior[window.margin :]


@helper
def _add_likeness(
    window: Window, sites: Sites, site: int, origin: tuple[float, int, int], out: Array
) -> None:
    gaps, ys, xs = window.spare[2], window.place[0], window.place[1]
    last = len(window.colours) - 1
    for c in range(last + 1):
        own, theirs = window.colours[c], sites.colour[c, site]
        weight = sites.scale[3] if c == 0 or last != 2 else sites.scale[4]
        if c == 0:
            for i in range(len(ys)):
                gaps[i] = f32(1) + weight * (own[i] - theirs) * (own[i] - theirs)
        else:
            for i in range(len(ys)):
                gaps[i] += weight * (own[i] - theirs) * (own[i] - theirs)
    base = f32(1 + sites.scale[0] * (sites.centre[0, site] - origin[0]) ** 2)
    y, x = f32(sites.centre[1, site] - origin[1]), f32(sites.centre[2, site] - origin[2])
    sy, sx = sites.scale[1], sites.scale[2]
    for i in range(len(ys)):
        t = f32(1) / (gaps[i] * (base + sy * (ys[i] - y) * (ys[i] - y) + sx * (xs[i] - x) * (xs[i] - x)))
        out[i] += t * t


@helper
def _link(window: Window, step: int, sharpness: np.float32, links: Array) -> None:
    """How freely scores flow between each pixel and the one `step` later."""
    size, out = window.place.shape[1], links[window.margin :]
    for i in range(size):
        out[i] = 0
    for c in range(len(window.colours)):
        own, other = window.colours[c], window.colours[c, step:]
        for i in range(size):
            out[i] += (own[i] - other[i]) * (own[i] - other[i])
    own, other = window.inside, window.inside[step:]
    for i in range(size):
        out[i] = f32(0.2) * own[i] * other[i] / (f32(1) + sharpness * out[i])


@helper
def _diffuse(source: Array, target: Array, window: Window, across: int, down: int) -> None:
    m = window.margin
    own, out, rightward, downward = source[m:], target[m:], window.spare[4, m:], window.spare[5, m:]
    left, right, above, below = (
        source[m - across :],
        source[m + across :],
        source[m - down :],
        source[m + down :],
    )
    leftward, upward = window.spare[4, m - across :], window.spare[5, m - down :]
    for i in range(window.place.shape[1]):
        sideways = leftward[i] * (left[i] - own[i]) + rightward[i] * (right[i] - own[i])
        out[i] = own[i] + sideways + upward[i] * (above[i] - own[i]) + downward[i] * (below[i] - own[i])


@helper
def decide_pixels(
    window: Window,
    grid: Grid,
    sites: Sites,
    nearby: Array,
    labels: Array,
    shares: Array,
    corner: tuple[int, int, int],
    winner: Array,
) -> None:
    """Write the best of `labels` for each pixel of the window into `winner`.

    `corner` is the window's slice in pixels, then its top and left in cells. `nearby` lists its regions, and
    shares[i] is how much of each of its cells labels[i] holds.
    """
    size, margin = window.place.shape[1], window.margin
    _load_pixels(window, grid, corner[0], corner[1], corner[2])
    origin = (corner[0] + 0.5) / grid.cell[0] - 0.5, corner[1], corner[2]
    scores, total = np.zeros((len(labels), size + 2 * margin), np.float32), window.spare[3]
    for i in range(size):
        total[i] = 1e-30
    for at in range(len(labels)):
        score = scores[at, margin:]
        for region in nearby:
            site = np.int64(region)
            while site >= 0:
                if sites.label[site] == labels[at]:
                    _add_likeness(window, sites, site, origin, score)
                site = np.int64(sites.following[site])
        prior, inside = _nearby_share(window, grid.cell, shares[at]), window.inside
        for i in range(size):
            score[i] = (score[i] + f32(1e-20)) * prior[i] * inside[i]
            total[i] += score[i]
    for at in range(len(labels)):
        score = scores[at, margin:]
        for i in range(size):
            score[i] /= total[i]
    dy, dx = grid.cell[1], grid.cell[2]
    while True:
        _link(window, dx, sites.scale[5], window.spare[4])
        _link(window, dy * window.pitch, sites.scale[5], window.spare[5])
        for at in range(len(labels)):
            for _ in range(int(sites.scale[6])):
                _diffuse(scores[at], window.spare[1], window, dx, dy * window.pitch)
                _diffuse(window.spare[1], scores[at], window, dx, dy * window.pitch)
        if max(dy, dx) == 1:
            break
        dy, dx = (dy + 1) // 2, (dx + 1) // 2
    for i in range(size):
        total[i] = -1
    for at in range(len(labels)):
        score, label = scores[at, margin:], labels[at]
        for i in range(size):
            winner[i] = label if score[i] > total[i] else winner[i]
            total[i] = max(total[i], score[i])
