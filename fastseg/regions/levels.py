"""Bring an image of any dtype and gain to one form: 16-bit levels that span its own range."""

from functools import cache
from typing import Any

import numpy as np

from ..arrays import Array, read_only
from ..compiling.jit import empty, f32, kernel
from ..compiling.lanes import at_least
from ..compiling.threads import in_bands
from .far_values import sample_of, without_far_values
from .masks import outside_runs
from .packing import fill_runs, packed, repeat_pixel
from .ranges import channel_ranges

TOP_LEVEL = 65535
HOT_LEVEL = 2.01 * TOP_LEVEL

# Not 0.5: evenly spaced samples fall on exact halves, where rounding noise would pick the level.
_ROUNDING = 0.4871

SAMPLE_TYPES = (np.uint8, np.uint16, np.float32, np.float64)
"""What the kernels are compiled for. Other dtypes become the first of these that holds them."""

_BLOCK = 128  # pixels whose per-channel values are laid out in a row, so that the kernels vectorise

_DIMMEST = 0.25  # a channel with less than this share of the widest channel's range is raised to it
_OPAQUE = 0.95  # an alpha is at its top on this share of the pixels, or within this share of it on all
_MOSTLY_OPAQUE = 0.25  # and then at its top on this share


def to_levels(image: Array, mask: Array | None) -> Array:
    """Levels as uint16 (z, y, x, channel), without constant, repeated or opaque channels, and 0 outside the mask."""
    samples = packed(image, sample_type(image.dtype), is_copied=mask is not None)
    if mask is not None:
        # Values outside take no part, so they become one from inside, which moves no channel's range.
        outside = outside_runs(mask)
        fill_runs(samples, outside, _first_inside(samples, mask))
    low, high = channel_ranges(samples := read_only(samples))  # one compiled form for writable and read-only input
    if (squeezed := without_far_values(samples, low, high)) is not None:
        low, high = channel_ranges(samples := read_only(packed(squeezed, np.float64)))
    spans = [b - a for a, b in zip(low, high, strict=True)]
    if len(spans) in (2, 4) and any(spans[:-1]) and _is_opaque(samples, high[-1], spans[-1]):
        spans[-1] = 0
    varying = [c for c, span in enumerate(spans) if span > 0] or [0]
    if _are_copies(samples.reshape(-1, len(spans)), varying):  # grey, stored as colour
        varying = varying[:1]
    if len(varying) < len(spans):
        samples = read_only(packed(_channels(samples, varying), samples.dtype.type))
    widest = max(spans)
    offsets = [low[c] for c in varying]
    gains = [TOP_LEVEL / min(widest, spans[c] / _DIMMEST) if widest else 0.0 for c in varying]
    levels = _quantised(samples.reshape(-1), offsets, gains, image.shape[2]).reshape(samples.shape)
    if mask is not None:
        fill_runs(levels, outside, np.zeros(len(varying), np.uint16))
    return levels


def _first_inside(samples: Array, mask: Array) -> Array:
    pixels, first = samples.reshape(mask.size, -1), mask.argmax()
    return pixels[first].copy() if mask.flat[first] else np.zeros_like(pixels[0])


def _channels(samples: Array, kept: list[int]) -> Array:
    """A view if they lie side by side."""
    return samples[..., kept[0] : kept[-1] + 1] if kept[-1] - kept[0] < len(kept) else samples[..., kept]


def _quantised(samples: Array, offsets: list[float], gains: list[float], width: int) -> Array:
    channels = len(offsets)
    scale, terms = quantise_bytes if samples.dtype == np.uint8 else quantise, np.array((offsets, gains))
    levels = np.empty(len(samples), np.uint16)

    def fill(start: int, stop: int) -> bool:
        return scale(samples, terms, levels, start * channels, stop * channels)

    pixels = len(samples) // channels
    if any(in_bands(fill, count=pixels, pixels=samples.nbytes // 5)):
        _mend_hot_pixels(samples, np.add(offsets, np.divide(HOT_LEVEL, gains)), width, levels)
    return levels


def _mend_hot_pixels(samples: Array, thresholds: Array, width: int, levels: Array) -> None:
    """Give each sample far above its channel's range the level of the next pixel in its row, or the one before."""
    step = len(thresholds)
    row = width * step if width > 1 else len(levels)
    hot = np.flatnonzero(samples.reshape(-1, step) > thresholds)
    levels[hot] = levels[np.where(hot % row + step < row, hot + step, hot - step)]


def _is_opaque(image: Array, top: float, span: float) -> bool:
    """Whether the last channel is an alpha that hides next to nothing, rather than a part of the picture."""
    at_top = float(np.mean(sample_of(image)[:, -1] >= top))
    return at_top >= _OPAQUE or (at_top >= _MOSTLY_OPAQUE and span <= (1 - _OPAQUE) * top)


def _are_copies(pixels: Array, channels: list[int]) -> bool:
    # A look at a few pixels first settles it for nearly every colour image.
    if any(pixel[channels[0]] != pixel[channels[-1]] for pixel in pixels[:: len(pixels) // 8 + 1].tolist()):
        return False
    return all((pixels[:, channels[0]] == pixels[:, other]).all() for other in channels[1:])


@cache
def sample_type(dtype: np.dtype[Any]) -> type:
    return next((own for own in SAMPLE_TYPES if np.can_cast(dtype, own)), np.float64)


@kernel
def quantise(samples: Array, terms: Array, levels: Array, start: int, stop: int) -> bool:
    """Fill levels[start:stop] with (sample - low) × gain, clipped. `terms` has those two for each channel.

    Returns whether any sample is hot, that is above HOT_LEVEL before clipping.
    """
    channels = terms.shape[1]
    repeated = empty((2, _BLOCK * channels), np.float64)
    low, gain = repeated[0], repeated[1]
    for c in range(channels):
        low[c], gain[c] = terms[0, c], terms[1, c]
    for row in repeated:
        repeat_pixel(channels, row)
    most = np.int32(0)
    for first in range(start, stop, len(low)):
        source, target = samples[first : min(first + len(low), stop)], levels[first:]
        for i in range(len(source)):
            level = (np.float64(source[i]) - low[i]) * gain[i] + _ROUNDING
            whole = np.int32(min(max(level, 0.0), 2 * HOT_LEVEL))
            target[i] = min(whole, np.int32(TOP_LEVEL))
            most = max(most, whole)
    return bool(most >= int(HOT_LEVEL))


@kernel
def quantise_bytes(samples: Array, terms: Array, levels: Array, start: int, stop: int) -> bool:
    """The same levels at twice the pace. With the gain as a fraction and a whole number, float32 is exact enough."""
    channels = terms.shape[1]
    repeated = empty((3, _BLOCK * channels), np.float32)
    low, fraction, whole = repeated[0], repeated[1], repeated[2]
    for c in range(channels):
        low[c], fraction[c], whole[c] = terms[0, c], terms[1, c] - np.floor(terms[1, c]), np.floor(terms[1, c])
    for row in repeated:
        repeat_pixel(channels, row)
    most = np.int32(0)
    for first in range(start, stop, len(low)):
        source, target = samples[first : min(first + len(low), stop)], levels[first:]
        for i in range(len(source)):
            above = at_least(f32(source[i]) - low[i], f32(0))
            level = np.int32(above * whole[i] + np.floor(above * fraction[i] + f32(_ROUNDING)))
            target[i] = min(level, np.int32(TOP_LEVEL))
            most = max(most, level)
    return bool(most >= int(HOT_LEVEL))
