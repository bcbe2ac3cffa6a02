"""Values so far from the rest, such as no-data or the sun, that 16 bits could not hold both."""

import numpy as np

from ..arrays import Array, scattered_indices

# In spans of the bulk, which is the narrowest range that holds three quarters of the distinct values.
_FAR = 1024  # the range from which an image is squeezed
_KEPT = 16  # how far from the bulk values then stay as they are
_EVEN = 16  # half of the values span no less than one in this, unlike those in the fading tails of a smooth spot


def without_far_values(image: Array, low: list[float], high: list[float]) -> Array | None:
    """A copy of (z, y, x, channel) with its far values drawn in, in their order, or None if it has none."""
    widest = max(b - a for a, b in zip(low, high, strict=True))
    if image.dtype.kind == "u" and widest <= _FAR:
        return None
    sample = np.sort(sample_of(image).T.astype(float))
    # Distinct values, so that no-data counts once however much of the image it covers.
    distinct = [values[np.append(True, values[1:] != values[:-1])] for values in sample]
    bulks = [_narrowest(values, 3 / 4) for values in distinct]
    span, channel = max((span, channel) for channel, (_, span) in enumerate(bulks))
    if not 0 < _FAR * span < widest or span > _EVEN * _narrowest(distinct[channel], 1 / 2)[1]:
        return None
    with np.errstate(over="ignore"):
        offsets = (image - np.array([start for start, _ in bulks])) / (_KEPT * span)
    is_far = np.abs(offsets) > 1
    far = offsets[is_far]
    offsets[is_far] = np.sign(far) * (2 - 1 / (1 + np.log(np.abs(far))))
    return offsets


def sample_of(image: Array) -> Array:
    """A few pixels from all over an image in C order, as (pixels, channels)."""
    pixels = image.reshape(-1, image.shape[-1])
    return pixels.take(scattered_indices(len(pixels)), axis=0)


def _narrowest(ascending: Array, share: float) -> tuple[float, float]:
    """The start and the span of the narrowest range that holds a `share` of the values."""
    steps = min(max(int(share * (len(ascending) - 1)), 1), len(ascending) - 1)
    halves = ascending / 2  # whose differences cannot overflow
    spans = halves[steps:] - halves[: len(halves) - steps]
    at = spans.argmin()
    return float(ascending[at]), 2 * float(spans[at])
