"""From samples of any dtype and gain to 16-bit levels."""

import numpy as np

from .jit import Array, kernel

TOP_LEVEL = 65535
HOT_LEVEL = 2.01 * TOP_LEVEL

# Not 0.5: evenly spaced samples fall on exact halves, where rounding noise would pick the level.
_ROUNDING = 0.4871


@kernel
def paired_extremes(samples: Array, offsets: Array, low: Array, high: Array, start: int, stop: int) -> bool:
    """Widen `low` and `high` to the values that two neighbours both reach, so a hot pixel counts for nothing.

    Sample i is paired with those at the four `offsets` from it, and goes to slot i % len(low).
    Returns whether every sample in start:stop is finite.
    """
    finite = True
    for first in range(start, stop, len(low)):
        own = samples[first : min(first + len(low), stop)]
        a, b = samples[first + offsets[0] :], samples[first + offsets[1] :]
        c, d = samples[first + offsets[2] :], samples[first + offsets[3] :]
        for i in range(min(len(own), len(d))):
            high[i] = max(high[i], min(own[i], max(max(a[i], b[i]), max(c[i], d[i]))))
            low[i] = min(low[i], max(own[i], min(min(a[i], b[i]), min(c[i], d[i]))))
        for i in range(len(own)):
            finite &= own[i] - own[i] == 0
    return finite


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
