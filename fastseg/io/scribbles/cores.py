"""Pixels in the middle of strokes, where the paint has its true colour."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from .chroma import chroma_kept
from .painting import Painting

DIRECTIONS = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (1, -1), (-1, 1), (-1, -1)])
_DISTANCES = np.array([1, 2, 4, 8, 16])
_PER_COLOR = 48
FAINTEST_PAINT = 36


class Cores(NamedTuple):
    """A sample of such pixels. Colours are (channels, n) and the rest (n,)."""

    indices: Array
    colors: Array
    grounds: Array
    weights: Array
    """How many pixels each stands for."""
    fullness: Array
    """How much of its paint the pixels around it share: near 1 in a thick stroke, a third in a hairline."""
    is_flat: Array
    """Whether the paint around it has exactly its colour, which only a brush's own colour does."""
    kept: Array
    """The share of its paint's chroma that compression has left it."""


def find_cores(painting: Painting) -> Cores:
    indices, weights = _sample_each_color(painting)
    colors, grounds = painting.colors(indices), painting.grounds(indices)
    paint = colors - grounds
    strength = length(paint)

    around = painting.rays(indices, DIRECTIONS, _DISTANCES)
    is_painted = painting.is_changed[around]
    is_joined = np.logical_and.accumulate(is_painted, axis=1)
    near = painting.colors(around)
    rise = length(near - grounds[:, None, None]) * is_painted
    is_slope = (is_joined & (rise > 1.12 * strength + painting.noise)).any(axis=(0, 1))
    is_echo = (rise[:, :4] > 2.5 * strength).any(axis=(0, 1))  # JPEG rings beside a stroke

    near_paint = near[:, :, 0] - painting.grounds(around[:, 0])
    shared = (near_paint * paint[:, None]).sum(axis=0) / strength**2
    fullness = (1 + shared.sum(axis=0)) / 9
    is_same = (near[:, :, 0] == colors[:, None]).all(axis=0)
    is_flat = (is_same | ~is_painted[:, 0]).all(axis=0) & (painting.noise == 0)
    # Compression errors cancel out over a few pixels, and paint does not.
    is_solid = strength * np.minimum(fullness, 1) > (1.0 if painting.on_photo else 0.7) * FAINTEST_PAINT
    is_flat &= (strength > FAINTEST_PAINT) & ~(is_echo & (fullness < 0.5))  # not a dithered edge
    keep = is_flat | (is_solid & ~is_slope & ~is_echo)
    grounds = np.broadcast_to(grounds, colors.shape)
    indices = indices[keep]
    kept = chroma_kept(painting, indices) if painting.noise and len(colors) == 3 else np.ones(len(indices), np.float32)
    return Cores(indices, colors[:, keep], grounds[:, keep], weights[keep], fullness[keep], is_flat[keep], kept)


def length(vectors: Array) -> Array:
    """The lengths of vectors that lie along the first axis."""
    return np.sqrt(np.einsum("i...,i...->...", vectors, vectors))


def _sample_each_color(painting: Painting) -> tuple[Array, Array]:
    """Changed pixels, so many of each rough colour that one dot is not lost among long strokes."""
    pixels = painting.rows(painting.changed) >> 5
    bins = np.zeros(len(pixels), np.uint16)
    for channel in pixels.T:
        bins = bins << 3 | channel
    counts = np.bincount(bins)
    order = np.argsort(bins, kind="stable")
    taken = np.minimum(counts, np.maximum(_PER_COLOR, counts * 1500 // len(bins)))
    picks = [
        np.linspace(end - count, end - 1, n) for end, count, n in zip(counts.cumsum(), counts, taken, strict=True) if n
    ]
    chosen = order[np.concatenate(picks).astype(int)]
    return painting.changed[chosen], counts[bins[chosen]] / taken[bins[chosen]]
