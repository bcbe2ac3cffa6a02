"""Trimaps: black and white marks, with mid-grey for what is unmarked."""

import math
from dataclasses import replace

import numpy as np

from ...arrays import Array
from ...palette import BLACK, WHITE
from ..labels import distinct
from ..raster import Raster
from .ground import as_8_bit
from .painting import difference, sample

_MID_GREYS = range(96, 161)
_NOISE = 24  # within which a value is of its level, in a file that is lossy or soft
_SOFT = 8  # further values, from which those are edges and no labels
_LINES = 256
_TOUCHING = 0.25  # how much black may touch white, against how much each touches grey
_GREY, _OFF, _END = range(3)  # levels, beside BLACK and WHITE: unmarked, of none, and past a line's end


def trimap_marks(raster: Raster) -> Array | None:
    """The marks, if the file is black, mid-grey and white, and the grey is its ground or parts the other two."""
    if raster.has_channels and not raster.is_colour:
        return None
    sheet = raster.pixels.reshape(math.prod(raster.shape[:-1]), raster.shape[-1], -1)  # slices one under the other
    seen = _greys(raster, sample(sheet.reshape(-1, sheet.shape[-1])))
    if seen is None or not (counts := np.bincount(seen, minlength=256)[_MID_GREYS]).any():
        return None
    grey = _MID_GREYS[counts.argmax()]
    levels = _levels(grey)

    across, down = (_greys(raster, lines[:: 1 + len(lines) // _LINES]) for lines in (sheet, sheet.swapaxes(0, 1)))
    if across is None or down is None or not _grey_is_unmarked(*map(levels.take, (seen, across, down))):
        return None
    if (greys := _greys(raster, sheet)) is None:
        return None
    others = np.setdiff1d(distinct(greys), [0, grey, 255])
    if (0 < len(others) < _SOFT and not raster.lossy) or levels[greys.max()] != WHITE:
        return None
    return np.where(levels == _OFF, 0, levels).take(greys)


def _greys(raster: Raster, pixels: Array) -> Array | None:
    """The 8-bit values of some of its pixels, channels last, unless any is coloured or clear."""
    shown = (
        as_8_bit(replace(raster, pixels=pixels, has_channels=True))
        if raster.palette is None
        else raster.palette.take(pixels[..., 0], axis=0)
    )
    if shown.shape[-1] == 4 and shown[..., 3].min() < 255:
        return None
    greys, *others = np.moveaxis(shown[..., :3], -1, 0)
    return greys if all(difference(greys, other).max() <= _NOISE * raster.lossy for other in others) else None


def _levels(grey: int) -> Array:
    """The level of each 8-bit value."""
    values = np.arange(256)
    nearness = [values <= _NOISE, np.abs(values - grey) <= _NOISE, values >= 255 - _NOISE]
    return np.select(nearness, [BLACK, _GREY, WHITE], _OFF).astype(np.uint8)


def _grey_is_unmarked(seen: Array, across: Array, down: Array) -> bool:
    """From the levels at scattered pixels, along some rows, and down some columns."""
    greys = np.count_nonzero(seen == _GREY)
    if np.count_nonzero(seen == _OFF) > greys / 2:  # the grey is only a step in a soft edge
        return False
    frame = np.concatenate([lines[:, [0, -1]].ravel() for lines in (across, down)])
    if greys > seen.size / 2 and np.mean(frame == _GREY) > 0.5:
        return True
    meetings = np.zeros((256, 256), int)
    for lines in (across, down):
        levels = np.pad(lines, [(0, 0), (0, 1)], constant_values=_END).ravel()
        levels = levels[levels != _OFF]
        changes = np.flatnonzero(levels[1:] != levels[:-1])
        np.add.at(meetings, (levels[changes], levels[changes + 1]), 1)
    meetings = meetings + meetings.T
    return bool(meetings[BLACK, WHITE] < _TOUCHING * meetings[_GREY, [BLACK, WHITE]].min())
