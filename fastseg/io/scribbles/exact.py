"""Files with hard edges and no noise, such as class masks, in which each exact colour is a label."""

import numpy as np

from ...arrays import Array
from ...palette import Color
from ..labels import distinct
from .cores import DIRECTIONS, FAINTEST_PAINT, length
from .naming import Naming
from .painting import Painting, sample

MOST_COLORS = 4096
_PER_COLOR = 32
_DISTANCES = np.array([1, 2, 3])
_SLIVERS = 0.25  # the share of the colours that may be too thin to tell from a soft edge


def exact_marks(painting: Painting, naming: Naming) -> Array | None:
    """The flat array of labels, unless some colours look like the soft edges of others."""
    if painting.noise or not len(painting.changed):
        return None
    some = sample(painting.changed)  # which dismisses most soft files quickly
    for indices in [some] if len(some) == len(painting.changed) else [some, painting.changed]:
        codes = _codes(painting.rows(indices))
        palette = distinct(codes)
        if len(palette) > MOST_COLORS or (palette >> 24 != 255).any():
            return None
        numbers = palette.searchsorted(codes).astype(np.uint16)
        if not _is_hard(painting, indices, numbers):
            return None
    colors: list[Color] = [(code & 255, code >> 8 & 255, code >> 16 & 255) for code in palette.tolist()]
    labels = naming.exact_labels(colors)
    marks = np.zeros(len(painting.pixels), np.min_scalar_type(max(labels)))
    marks[painting.changed] = np.array(labels, marks.dtype).take(numbers)
    return marks


def _codes(rows: Array) -> Array:
    """Each colour as one number: RGBA, lowest byte first."""
    rgba = np.full((*rows.shape[:-1], 4), 255, np.uint8)
    rgba[..., : max(rows.shape[-1], 3)] = rows
    return rgba.view("<u4")[..., 0]


def _is_hard(painting: Painting, indices: Array, numbers: Array) -> bool:
    """A colour of its own fills 3×3 pixels somewhere, or is bold and mostly has no other paint near it."""
    counts = np.bincount(numbers)
    ranks = counts[:, None] * np.arange(_PER_COLOR) // _PER_COLOR
    picks = indices[np.argsort(numbers, kind="stable")[(counts.cumsum() - counts)[:, None] + ranks]].ravel()
    around = painting.rays(picks, DIRECTIONS, _DISTANCES)
    is_same = _codes(painting.rows(around)) == _codes(painting.rows(picks))
    is_alone = (is_same | ~painting.is_changed[around]).all(axis=(0, 1))
    is_bold = length(painting.colors(picks) - painting.grounds(picks)) > FAINTEST_PAINT

    is_solid = is_same[:, 0].all(axis=0).reshape(ranks.shape).any(axis=1)
    is_own = is_solid | ((is_alone & is_bold).reshape(ranks.shape).mean(axis=1) > 0.5)
    return bool(np.mean(~is_own) < _SLIVERS)
