"""Bring an image of any dtype and gain to one form: 16-bit levels that span its own range."""

from functools import cache
from typing import Any

import numpy as np

from ..arrays import Array, contiguous
from ..compiling.jit import kernel
from ..compiling.threads import in_bands
from .far_values import SAMPLES, sample_of, without_far_values
from .ranges import channel_ranges

TOP_LEVEL = 65535
HOT_LEVEL = 2.01 * TOP_LEVEL

# Not 0.5: evenly spaced samples fall on exact halves, where rounding noise would pick the level.
_ROUNDING = 0.4871

SAMPLE_TYPES = (np.uint8, np.uint16, np.float32, np.float64)
"""What the kernels are compiled for. Other dtypes become the first of these that holds them."""

_BLOCK = 512  # pixels whose per-channel values are laid out in a row, so that the kernels vectorise

_DIMMEST = 0.25  # a channel with less than this share of the widest channel's range is raised to it
_OPAQUE = 0.95  # an alpha is at its top on this share of the pixels, or within this share of it on all
_MOSTLY_OPAQUE = 0.25  # and then at its top on this share


def to_levels(image: Array, mask: Array | None) -> Array:
    """Levels as uint16 (z, y, x, channel), without constant, repeated or opaque channels, and 0 outside the mask."""
    if mask is not None:
        # Values outside take no part, so they become one from inside, which moves no channel's range.
        filler = image[np.unravel_index(mask.argmax(), mask.shape)] if mask.any() else 0
        image = _filled(image.copy(), mask, filler)
    samples = _flat_samples(image)
    low, high = channel_ranges(samples.reshape(image.shape))
    if (squeezed := without_far_values(samples.reshape(image.shape), low, high)) is not None:
        image = squeezed
        samples = _flat_samples(image)
        low, high = channel_ranges(samples.reshape(image.shape))
    spans = [b - a for a, b in zip(low, high, strict=True)]
    if len(spans) in (2, 4) and any(spans[:-1]) and _is_opaque(samples.reshape(image.shape), high[-1], spans[-1]):
        spans[-1] = 0
    varying = [c for c, span in enumerate(spans) if span > 0] or [0]
    if _are_copies(samples.reshape(-1, len(spans)), varying):  # grey, stored as colour
        varying = varying[:1]
    if len(varying) < len(spans):
        samples = _flat_samples(image[..., varying])
    widest = max(spans)
    offsets = [low[c] for c in varying]
    gains = [TOP_LEVEL / min(widest, spans[c] / _DIMMEST) if widest else 0.0 for c in varying]
    levels = _quantised(samples, offsets, gains, image.shape[2]).reshape(*image.shape[:3], -1)
    return levels if mask is None else _filled(levels, mask, 0)


def _quantised(samples: Array, offsets: list[float], gains: list[float], width: int) -> Array:
    channels = len(offsets)
    repeated = np.array((offsets, gains))[:, None].repeat(_BLOCK, 1).reshape(2, -1)
    levels = np.empty(len(samples), np.uint16)

    def fill(start: int, stop: int) -> bool:
        return quantise(samples, repeated[0], repeated[1], levels, start * channels, stop * channels)

    pixels = len(samples) // channels
    if any(in_bands(fill, count=pixels, pixels=pixels)):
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
    at_top = int(np.count_nonzero(sample_of(image)[:, -1] >= top)) / SAMPLES
    return at_top >= _OPAQUE or (at_top >= _MOSTLY_OPAQUE and span <= (1 - _OPAQUE) * top)


def _are_copies(pixels: Array, channels: list[int]) -> bool:
    # A look at a few pixels first settles it for nearly every colour image.
    if any(pixel[channels[0]] != pixel[channels[-1]] for pixel in pixels[:: len(pixels) // 8 + 1].tolist()):
        return False
    return all((pixels[:, channels[0]] == pixels[:, other]).all() for other in channels[1:])


def _filled(image: Array, mask: Array, filler: Array | int) -> Array:
    outside = ~mask
    for channel, value in enumerate(np.broadcast_to(filler, image.shape[3])):
        np.copyto(image[..., channel], value, "unsafe", where=outside)
    return image


@cache
def sample_type(dtype: np.dtype[Any]) -> type:
    return next((own for own in SAMPLE_TYPES if np.can_cast(dtype, own)), np.float64)


def _flat_samples(image: Array) -> Array:
    samples = contiguous(image, sample_type(image.dtype)).reshape(-1)
    samples.flags.writeable = False  # one compiled form for writable and read-only input
    return samples


@kernel
def quantise(samples: Array, low: Array, gain: Array, levels: Array, start: int, stop: int) -> bool:
    """Fill levels[start:stop] with (sample - low) × gain, clipped. `low` and `gain` repeat along the samples.

    Returns whether any sample is hot, that is above HOT_LEVEL before clipping.
    """
    hot = False
    for first in range(start, stop, len(low)):
        source, target = samples[first : min(first + len(low), stop)], levels[first:]
        for i in range(len(source)):
            level = (np.float64(source[i]) - low[i]) * gain[i] + _ROUNDING
            target[i] = np.int32(min(max(level, 0.0), TOP_LEVEL))
            hot |= level > HOT_LEVEL
    return hot
