"""Labels for the pixels that surely belong to a brush. A doubtful edge stays unmarked."""

import math
from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ..raster import Unusable
from .brushes import SHORTEST_LINE, Shade
from .chroma import TOO_THIN, WINDOW, split, with_chroma
from .cores import DIRECTIONS, length
from .painting import Painting, sample

_CHUNK = 1 << 14
_DISTANCES = np.array([1, 2, 3, 5, 8, 12, 16])
_CELL = 16
_BOLD = 1.25  # times the noise


def label_strokes(painting: Painting, shades: list[Shade]) -> Array:
    """The flat array of labels."""
    labels = sorted({shade.label for shade in shades})
    # A brush's number is its label's place in that list, counted from 1, since a label may be 0.
    brushes = np.zeros(len(painting.pixels), np.uint8)
    is_hard = True
    for indices in _chunks(painting.changed):
        brushes[indices], misses = _nearest(painting, indices, shades, labels)
        is_hard = is_hard and not misses.any()
    marked = painting.changed[brushes[painting.changed] > 0]
    if not is_hard:
        _unmark(_fringes, painting, brushes, _meeting(painting, brushes, marked))
    if painting.noise and painting.on_photo:
        _unmark(_specks, painting, brushes, marked)
    if painting.noise and _has_lost_hairlines(painting, brushes):
        raise Unusable(TOO_THIN)
    values = np.array([0, *labels], np.min_scalar_type(max(labels, default=0)))
    result = brushes.astype(values.dtype, copy=False)
    result[marked] = values.take(brushes[marked])
    return result


def _chunks(indices: Array) -> list[Array]:
    return [indices[start : start + _CHUNK] for start in range(0, len(indices), _CHUNK)]


def _unmark(find: Callable[..., Array], painting: Painting, brushes: Array, indices: Array) -> None:
    for doubtful in [find(painting, brushes, chunk) for chunk in _chunks(indices)]:
        brushes[doubtful] = 0


def _nearest(painting: Painting, indices: Array, shades: list[Shade], labels: list[int]) -> tuple[Array, Array]:
    """The brush of the nearest shade that a pixel is over half way to from its ground, and its distance."""
    grounds = painting.grounds(indices)
    paint = painting.colors(indices) - grounds
    brushes, least = np.zeros(len(indices), np.uint8), np.full(len(indices), np.inf, np.float32)
    for shade in shades:
        full = with_chroma(shade.paint[:, None] - grounds, shade.kept) * np.float32(shade.opacity)
        miss = length(paint - full)
        is_best = (miss < least) & (miss < 0.5 * length(full) - painting.noise / 2)
        np.copyto(least, miss, where=is_best)
        np.copyto(brushes, labels.index(shade.label) + 1, where=is_best)
    return brushes, least


def _meeting(painting: Painting, brushes: Array, marked: Array) -> Array:
    """The marked pixels that have another brush within about a cell."""
    rows, columns = np.divmod(marked.astype(np.uint32), np.uint32(painting.shape[1]))
    height, width = (length // _CELL + 3 for length in painting.shape)
    cells = (rows // _CELL + 1) * width + columns // _CELL + 1
    own = brushes[marked]
    nearby = np.zeros(height * width, np.uint8)
    for brush in range(1, own.max(initial=0) + 1):
        present = np.zeros(height * width, bool)
        present[cells[own == brush]] = True
        for step in (1, width):
            present = present | np.roll(present, step) | np.roll(present, -step)
        nearby += present
    return marked[nearby[cells] > 1]


def _fringes(painting: Painting, brushes: Array, indices: Array) -> Array:
    """The pixels that may be the soft edge of another, stronger brush, which they are joined to."""
    beside = painting.rays(indices, DIRECTIONS[:4], _DISTANCES[:1])[:, 0]
    is_same = (painting.colors(beside) == painting.colors(indices)[:, None]).all(axis=0)
    indices = indices[~(is_same | ~painting.is_changed[beside]).all(axis=0)]

    around = painting.rays(indices, DIRECTIONS, _DISTANCES)
    others = brushes[around]
    is_rival = np.logical_and.accumulate(painting.is_changed[around], axis=1) & (others > 0)
    is_rival &= others != brushes[indices]
    pixels = np.broadcast_to(indices, around.shape)[is_rival]
    grounds = painting.grounds(pixels)
    return pixels[length(painting.colors(around[is_rival]) - grounds) > length(painting.colors(pixels) - grounds)]


def _specks(painting: Painting, brushes: Array, indices: Array) -> Array:
    """The faint pixels with little of their brush around: noise, where the photo has nearly its colour."""
    faint = indices[length(painting.colors(indices) - painting.grounds(indices)) < 4 * painting.noise]
    around = brushes[painting.rays(faint, DIRECTIONS, _DISTANCES[:2])]
    return faint[(around == brushes[faint]).sum(axis=(0, 1)) < 7]


def _has_lost_hairlines(painting: Painting, brushes: Array) -> bool:
    """Whether thin lines, too bright or too dark to be noise, lie apart from every stroke that was read."""
    indices = sample(painting.changed)
    indices = indices[brushes[indices] == 0]
    indices = indices[_boldness(painting, indices) != 0]
    alike = _boldness(painting, painting.rays(indices, WINDOW, _DISTANCES[:1])[:, 0]) == _boldness(painting, indices)
    widths = alike.sum(axis=0) / math.isqrt(len(WINDOW))
    is_line = (widths >= 1) & (widths < 2)
    around = painting.rays(indices, DIRECTIONS, _DISTANCES[:4])
    is_apart = ~brushes[around].any(axis=(0, 1))
    return bool(np.count_nonzero(is_line & is_apart) >= SHORTEST_LINE)


def _boldness(painting: Painting, indices: Array) -> Array:
    """1 where a pixel is clearly brighter than its ground, -1 where it is darker, and else 0."""
    lumas, _ = split(painting.colors(indices) - painting.grounds(indices))
    return np.sign(lumas) * (np.abs(lumas) > _BOLD * painting.noise)
