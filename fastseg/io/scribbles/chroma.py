"""JPEG and WebP keep colour at half the resolution of brightness, so a thin stroke takes on its ground's hue.

The colour is spread, and not lost. How much wider it lies than the brightness tells how far it has faded.
"""

from itertools import product

import numpy as np

from ...arrays import Array
from .painting import Painting

TOO_THIN = "some strokes are too thin to keep their colour in a lossy file; save PNG, or draw 3 pixels wide"

_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
WINDOW = np.array(list(product(range(-2, 3), repeat=2)))
_CLEAR = 25  # the change of brightness, or of colour, from which a pixel's own measure counts for half
_LEAST_KEPT = 0.35


def split(paint: Array) -> tuple[Array, Array]:
    """Brightness, and the rest. Channels are first."""
    luma = np.tensordot(_LUMA, paint[:3], 1)
    return luma, np.concatenate([paint[:3] - luma, paint[3:]])


def with_chroma(paint: Array, factor: float) -> Array:
    return paint if factor == 1 else paint + np.float32(factor - 1) * split(paint)[1]


def chroma_kept(painting: Painting, indices: Array) -> Array:
    """The share of its paint's colour that each of these pixels in the middle of strokes still has."""
    around = painting.rays(indices, WINDOW, np.array([1]))[:, 0]
    lumas, chromas = split(painting.colors(around) - painting.grounds(around))
    luma, chroma = lumas[len(WINDOW) // 2], chromas[:, len(WINDOW) // 2]
    luma_square, chroma_square = luma**2 + 1, (chroma**2).sum(axis=0) + 1
    luma_width = lumas.sum(axis=0) * luma / luma_square
    chroma_width = (chromas.sum(axis=1) * chroma).sum(axis=0) / chroma_square
    kept = (luma_width / np.maximum(chroma_width, 1)).clip(_LEAST_KEPT, 1)

    # Paint as bright as its ground says nothing, but is likely from a brush as wide as the rest.
    trust = 1 / (1 + (_CLEAR**2 / np.minimum(luma_square, chroma_square)) ** 2)
    usual = np.median(kept[trust > 0.5]) if (trust > 0.5).any() else 1
    return trust * kept + (1 - trust) * usual
