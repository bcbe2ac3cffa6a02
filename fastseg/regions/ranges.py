"""The range of values in each channel of an image."""

from functools import cache
from typing import Any

import numpy as np

from ..arrays import Array
from ..compiling.jit import helper, kernel
from ..compiling.lanes import at_least, at_most
from ..compiling.threads import in_bands

NOT_FINITE = "image holds NaN or infinity: replace those values, or leave them out with mask"


def channel_ranges(image: Array) -> tuple[list[float], list[float]]:
    """The lowest and highest value that two neighbours both reach, so that a hot pixel counts for nothing.

    `image` is read-only (z, y, x, channel), in C order.
    """
    *axes, channels = image.shape
    _, height, width = (1, 1, 1, *(extent for extent in axes if extent > 1))[-3:]
    rows = image.reshape(-1, width * channels)

    def extremes(start: int, stop: int) -> list[list[float]]:
        found = np.empty((2, width * channels), image.dtype)
        found[1], found[0] = _limits(image.dtype)
        if not paired_extremes(rows, height, channels, found[0], found[1], start, stop):
            raise ValueError(NOT_FINITE)
        return found[:, :channels].tolist()

    bands = in_bands(extremes, count=len(rows), pixels=rows.nbytes // 5)
    low = list(map(min, zip(*(low for low, _ in bands), strict=True)))
    high = list(map(max, zip(*(high for _, high in bands), strict=True)))
    # The two cross over in an image of very few pixels.
    return list(map(min, low, high)), list(map(max, low, high))


@cache
def _limits(dtype: np.dtype[Any]) -> tuple[Any, Any]:
    limits = np.iinfo(dtype) if dtype.kind == "u" else np.finfo(dtype)
    return limits.min, limits.max


@helper
def _widen(own: Array, a: Array, b: Array, c: Array, d: Array, low: Array, high: Array) -> None:
    """Pair each of `own` with four neighbours."""
    for i in range(len(own)):
        high[i] = at_least(high[i], min(own[i], max(max(a[i], b[i]), max(c[i], d[i]))))
        low[i] = at_most(low[i], max(own[i], min(min(a[i], b[i]), min(c[i], d[i]))))


@kernel
def paired_extremes(rows: Array, height: int, step: int, low: Array, high: Array, start: int, stop: int) -> bool:
    """Widen `low` and `high`, a row each, by the pairs of neighbours in a slice. Pixels are `step` samples apart.

    Their first pixel ends up widened by all the others. Returns whether every sample in rows start:stop is finite.
    """
    finite = True
    last = rows.shape[1] - step
    for row in range(start, stop):
        own = rows[row]
        # A slice's last row has none below it, and is paired along itself.
        is_last = row % height == height - 1
        below = rows[row if is_last else row + 1]
        for first, end in ((0, min(step, last)), (step, last), (last, last + step * (not is_last or last == 0))):
            before, after = max(first - step, 0), min(first + step, last)
            ahead = own[after:] if after > first else below[first:]
            left, middle, right = below[before:], below[first:], below[after:]
            if is_last:
                left = middle = right = ahead
            _widen(own[first:end], ahead, left, middle, right, low[first:], high[first:])
        for i in range(len(own)):
            finite &= own[i] - own[i] == 0
    for i in range(len(low) - step - 1, -1, -1):
        low[i], high[i] = min(low[i], low[i + step]), max(high[i], high[i + step])
    return finite
