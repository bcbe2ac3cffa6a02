"""An image's values as a viewer takes them: what is white, what is opaque, and what must be stretched to be seen."""

import numpy as np
from numpy.typing import DTypeLike

from .arrays import Array, scattered_indices

_SAMPLES = 10_000
_OUTLIERS = 0.001  # of the values, at each end
_NEARLY_WHITE = 0.9
_FEWEST_OPAQUE = 16
_LEAST_OPAQUE = 0.0005  # of all pixels
_BRIGHTEST_FLOAT = 2.0  # floats up to this are taken to have their white at 1
_DARKEST_FLOAT = -0.1
_BRIGHTEST_HIGHLIGHT = 60_000.0


def full_scale(pixels: Array) -> float:
    """The value that stands for white, or for opaque."""
    return float(np.iinfo(pixels.dtype).max) if pixels.dtype.kind in "iu" else 1.0


def in_dtype(values: Array, dtype: DTypeLike) -> Array:
    """Floats, rounded and clipped if the dtype needs that."""
    if np.dtype(dtype).kind in "iu":
        values = values.round().clip(np.iinfo(dtype).min, np.iinfo(dtype).max)  # type: ignore[type-var]
    return values.astype(dtype, copy=False)


def at_depth(photo: Array, dtype: DTypeLike) -> Array:
    """The same colours in another dtype."""
    if photo.dtype == dtype:
        return photo
    return in_dtype(photo * np.float32(full_scale(np.empty(0, dtype)) / full_scale(photo)), dtype)


def usual_range(values: Array) -> tuple[float, float]:
    """The least and the greatest value that is finite and not masked, outliers aside. They are never equal."""
    picks = scattered_indices(values.size, _SAMPLES)
    sample = np.sort(_finite(values[np.unravel_index(picks, values.shape)]))
    cut = int(_OUTLIERS * len(sample))
    if len(sample) and sample[cut] < sample[-1 - cut]:
        return float(sample[cut]), float(sample[-1 - cut])
    finite = _finite(values)
    return (float(finite.min()), float(finite.max())) if len(finite) and finite.min() < finite.max() else (0.0, 1.0)


def _finite(values: Array) -> Array:
    return np.asarray(values)[np.ma.filled(np.isfinite(values), False)]


def stretched(pixels: Array) -> Array:
    """8 bits that span the usual range."""
    low, high = usual_range(pixels)
    within = np.asarray(pixels).clip(low, high, dtype=np.result_type(pixels.dtype, np.float32))
    return in_dtype(np.nan_to_num((within - low) * (255 / (high - low))), np.uint8)


def as_photo(pixels: Array) -> Array:
    """Unsigned 8 or 16 bits, or float32 with white at 1. Values that have no known white are stretched."""
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        return np.asarray(pixels, f"u{pixels.itemsize}")
    low, high = usual_range(pixels)
    if pixels.dtype.kind == "f" and low >= _DARKEST_FLOAT and high <= _BRIGHTEST_FLOAT:
        values = np.asarray(pixels)
        if not 0 <= values.min() <= values.max() <= _BRIGHTEST_HIGHLIGHT:
            values = np.nan_to_num(values.clip(0, _BRIGHTEST_HIGHLIGHT))
        return values.astype(np.float32, copy=False)
    if pixels.shape[-1] == 3 and low >= 0 and _BRIGHTEST_FLOAT < high <= 255:  # an 8-bit photo in a wider dtype
        return in_dtype(np.nan_to_num(np.asarray(pixels)), np.uint8)
    return stretched(pixels)


def as_rgb(pixels: Array) -> Array:
    """The first three channels. One is shown as grey, and two as magenta and green."""
    if pixels.shape[-1] == 1:
        return np.broadcast_to(pixels, (*pixels.shape[:-1], 3))
    return pixels[..., [0, 1, 0]] if pixels.shape[-1] == 2 else pixels[..., :3]


def ends_in_alpha(pixels: Array) -> bool:
    """Whether the last of 2 or 4 channels is opacity. A sensor's channel is noisy, and at most specks saturate."""
    if pixels.shape[-1] not in (2, 4):
        return False
    last, white = pixels[..., -1], full_scale(pixels)
    opaque = np.count_nonzero(last == white)
    if (
        opaque < min(max(_FEWEST_OPAQUE, _LEAST_OPAQUE * last.size), last.size / 2)
        or not 0 <= last.min() <= last.max() <= white
    ):
        return False
    rows = last.reshape(-1, last.shape[-1])[:: 1 + last.size // _SAMPLES // 10] / white
    bends = np.abs(np.diff(np.pad(rows, [(0, 0), (1, 1)], mode="edge"), 2))
    is_drawn = (rows == 1) | (bends < 1.5 / 255)
    return bool(np.count_nonzero(is_drawn & (rows > 0)) >= np.count_nonzero(rows) / 2)


def flattened(pixels: Array) -> Array:
    """Lay a picture whose last channel is alpha on white, or on black if it is nearly white itself."""
    colors, white = pixels[..., :-1].copy(), full_scale(pixels)
    clear = pixels[..., -1] < white
    if clear.any() and pixels[..., -1].any():  # alpha that is 0 throughout is padding
        sample = pixels.reshape(-1, pixels.shape[-1])[:: 1 + clear.size // 100_000] / white
        is_light = (sample[:, :-1].min(axis=1) * sample[:, -1]).sum() > _NEARLY_WHITE * sample[:, -1].sum()
        opacity = pixels[clear][:, -1:] / np.float32(white)
        colors[clear] = in_dtype(colors[clear] * opacity + (0 if is_light else white) * (1 - opacity), pixels.dtype)
    return colors
