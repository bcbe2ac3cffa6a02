"""An image in any layout as one block of samples, with its masked pixels filled in."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

from ..arrays import Array, read_only
from ..compiling.jit import helper, kernel, u64
from ..compiling.threads import in_bands


def packed(image: Array, dtype: type, is_copied: bool = False) -> Array:
    """(z, y, x, channel) in C order. NumPy copies a few channels at a time, on one core."""
    is_usable = (
        image.dtype == dtype and image.flags.aligned and not any(step % image.itemsize for step in image.strides)
    )
    if not is_usable:
        image, is_copied = image.astype(dtype), False
    if image.flags.c_contiguous and not is_copied:
        return image
    steps = np.array(image.strides) // image.itemsize
    reaches = steps * np.subtract(image.shape, 1)
    lowest = image[tuple(slice(-1, None) if step < 0 else slice(1) for step in steps)]
    source = as_strided(lowest, (int(np.abs(reaches).sum()) + 1,), (image.itemsize,), writeable=False)
    out: Array = np.empty(image.shape, dtype)
    first = -int(reaches[reaches < 0].sum())
    in_bands(_gather, source, first, steps, out, count=image.shape[0] * image.shape[1], pixels=out.size // 2)
    return out


def fill_runs(image: Array, runs: Array, filler: Array) -> None:
    """Give the pixels of some runs, as rows of first index and length, one value for each channel."""
    in_bands(_fill_runs, image.reshape(-1), read_only(runs), filler, count=len(runs), pixels=image.size // 8)


@helper
def _weave(source: Array, first: int, between: int, row: Array) -> None:
    """A row of pixels from three planes, which start `between` samples apart."""
    a, b, c = source[first:], source[first + between :], source[first + 2 * between :]
    for x in range(len(row) // 3):
        row[3 * x], row[3 * x + 1], row[3 * x + 2] = a[x], b[x], c[x]


@helper
def _reverse(source: Array, row: Array) -> None:
    for x in range(len(row) // 3):
        row[3 * x], row[3 * x + 1], row[3 * x + 2] = source[3 * x + 2], source[3 * x + 1], source[3 * x]


@kernel
def _gather(source: Array, first: int, steps: Array, out: Array, start: int, stop: int) -> None:
    """Some rows of the image whose first sample is source[first], and whose axes have these `steps`."""
    depth, height, width, channels = out.shape
    rows, along, between = out.reshape(depth * height, -1), steps[2], steps[3]
    for at in range(start, stop):
        row, origin = rows[at], first + at // height * steps[0] + at % height * steps[1]
        # The usual layouts vectorise once their steps are constants.
        if along == channels and (between == 1 or channels == 1):
            own = source[origin:]
            for i in range(len(row)):
                row[i] = own[i]
        elif channels == 3 and along == 1:
            _weave(source, origin, between, row)
        elif channels == 3 and along == 3 and between == -1:
            _reverse(source[origin - 2 :], row)
        else:
            for c in range(channels):
                for x in range(width):
                    row[u64(x * channels + c)] = source[u64(origin + x * along + c * between)]


@helper
def repeat_pixel(channels: int, row: Array) -> None:
    """Fill a row with its first pixel."""
    done = channels
    while done < len(row):  # what is filled doubles
        rest = row[done : 2 * done]
        for i in range(len(rest)):
            rest[i] = row[i]
        done *= 2


@kernel
def _fill_runs(samples: Array, runs: Array, filler: Array, start: int, stop: int) -> None:
    channels = len(filler)
    for run in range(start, stop):
        own = samples[runs[run, 0] * channels : (runs[run, 0] + runs[run, 1]) * channels]
        for c in range(channels):
            own[c] = filler[c]
        repeat_pixel(channels, own)
