"""Tones: an image's channels, mixed into the few that vary independently. The first varies most."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, contiguous, read_only
from ..compiling.jit import f32, helper, kernel, u64, zeros
from ..compiling.lanes import LANES, every, load_at, store_at
from ..compiling.threads import in_bands
from ..regions.levels import sample_type
from ..regions.ranges import NOT_FINITE
from .planes import Planes, row_at

_MOST_TONES = 12
_LEAST_VARIANCE = 1e-6  # of the first tone's, below which a tone is only rounding
_LEAST_WEIGHT = 0.1  # of a channel, against the most telling
_MOST_LOST = 1e-3  # of a marked pixel's squared distance, in ranges
_OUTLIERS = 0.01  # of the pixels, at each end
_NO_DATA_GAP = 4  # times the range of all other values, past which the last one stands for no data
_FEWEST_VALUES = 8  # for that to be told
_HEADROOM = 2  # times the range on each side, for brighter and darker images
_REACH = 0.5 + _HEADROOM

NO_MASK = read_only(np.empty((0, 0, 0), bool))


class Tones(NamedTuple):
    """tones = mix @ channels, each of which is scaled so that it goes from -½ at `low` to ½ at `high`."""

    low: Array
    high: Array
    mix: Array  # (tones, channels)


def usual_tones(anywhere: Array) -> Tones:
    """The principal components of some pixels, as (pixels, channels). No channel's gain or offset matters."""
    return _components(anywhere, _without_outliers(anywhere), np.zeros(len(anywhere), int))


def tones_of(usual: Tones, pixels: Array, classes: Array) -> Tones:
    """The `usual` ones of the last class, which has no marks, unless those would lose something of the others."""
    is_marked = classes < classes.max()
    marked = pixels.compress(is_marked, axis=0)
    if _holds(usual, marked):
        return usual
    return _components(pixels, np.concatenate((marked, _without_outliers(pixels[~is_marked]))), classes)


def _without_outliers(pixels: Array) -> Array:
    cut = int(_OUTLIERS * len(pixels))
    return np.sort(pixels, axis=0)[cut : len(pixels) - cut]


def as_tones(pixels: Array, tones: Tones) -> Array:
    """From (pixels, channels) to (pixels, tones)."""
    middle, gain = _scaling(tones.low, tones.high)
    scaled = (pixels.T.copy() - middle[:, None]) * gain[:, None]  # NumPy is slow along short rows
    return np.einsum("kj,ji->ki", tones.mix.astype(float), scaled.clip(-_REACH, _REACH)).T.copy()


def _components(pixels: Array, usual: Array, classes: Array) -> Tones:
    """The ranges are those of the `usual` pixels."""
    low, high = np.transpose([_range_of(np.unique(channel)) for channel in usual.T]).copy()
    middle, gain = _scaling(low, high)
    scaled = (pixels.clip(low, high) - middle) * gain
    scaled -= scaled.mean(axis=0)
    # Where there are more channels than tones, those that tell the classes apart must not be the ones to go.
    means = np.array([scaled[classes == own].mean(axis=0) for own in range(classes.max() + 1)])
    contrasts = means.var(axis=0) / np.maximum(scaled.var(axis=0), _LEAST_VARIANCE)
    weights = np.maximum(contrasts / contrasts.max(), _LEAST_WEIGHT) if contrasts.any() else np.ones(len(low))
    scaled *= weights
    variances, directions = np.linalg.eigh(np.einsum("ij,ik->jk", scaled, scaled))
    count = np.count_nonzero(variances > _LEAST_VARIANCE * variances[-1])
    mix = directions.T[::-1][: np.clip(count, 1, _MOST_TONES)]
    signs = np.sign(np.take_along_axis(mix, np.abs(mix).argmax(axis=1)[:, None], axis=1))
    return Tones(low, high, np.ascontiguousarray(mix * signs * weights, np.float32))


def _holds(tones: Tones, pixels: Array) -> bool:
    """Whether the tones lose nothing of some pixels: neither by clipping, nor in a direction that they left out."""
    middle, gain = _scaling(tones.low, tones.high)
    if not (np.abs(pixels / 2 - middle / 2) <= (tones.high / 2 - tones.low / 2) * _HEADROOM).all():
        return False
    if len(tones.mix) == len(middle):
        return True
    lost = np.square((pixels - middle) * gain).sum(axis=1) - np.square(as_tones(pixels, tones)).sum(axis=1)
    return bool(lost.max() < _MOST_LOST)


def _scaling(low: Array, high: Array) -> tuple[Array, Array]:
    """The middle and the gain of each channel. A constant one has no gain."""
    return low / 2 + high / 2, 0.5 / np.where(high > low, high / 2 - low / 2, np.inf)


def _range_of(distinct: Array) -> tuple[float, float]:
    if len(distinct) < _FEWEST_VALUES:
        return distinct[0], distinct[-1]
    reach = _NO_DATA_GAP * (distinct[-2] - distinct[1])
    low = distinct[0] if distinct[0] >= distinct[1] - reach else distinct[1]
    high = distinct[-1] if distinct[-1] <= distinct[-2] + reach else distinct[-2]
    return low, high


def fill_tones(pixels: Array, inside: Array | None, tones: Tones, planes: Planes) -> None:
    """Fill the first planes from (z, y, x, channel). Outside the mask, every tone is 0."""
    samples = read_only(contiguous(pixels, sample_type(pixels.dtype)))
    mask = NO_MASK if inside is None else read_only(contiguous(inside, bool))
    arguments = samples, mask, *_scaling(tones.low, tones.high), tones.mix, planes.rows
    if not all(in_bands(tone_rows, *arguments, count=planes.row_count, pixels=2 * samples.size)):
        raise ValueError(NOT_FINITE)


@helper
def _scale(samples: Array, step: int, middle: float, gain: float, line: Array) -> None:
    """Values that are not finite become NaN."""
    for x in range(u64(len(line))):
        value = np.float64(samples[x * u64(step)])
        line[x] = f32(min(max((value - middle) * gain, -_REACH), _REACH) + (value - value))


@kernel
def tone_rows(
    samples: Array, mask: Array, middle: Array, gain: Array, mix: Array, rows: Array, start: int, stop: int
) -> bool:
    """Returns whether every sample inside the mask is finite."""
    _, height, width, channels = samples.shape
    flat, out, stride = samples.reshape(-1), rows.reshape(-1), rows.shape[3]
    lines = zeros(channels * stride, np.float32)
    is_finite = True
    for row in range(start, stop):
        z, y = divmod(row, height)
        for channel in range(channels):
            own, line = flat[row * width * channels + channel :], lines[channel * stride : channel * stride + width]
            # A step that the compiler knows lets the usual images vectorise.
            if channels == 1:
                _scale(own, 1, middle[channel], gain[channel], line)
            elif channels == 3:
                _scale(own, 3, middle[channel], gain[channel], line)
            else:
                _scale(own, channels, middle[channel], gain[channel], line)
            for x in range(width if mask.size else 0):
                line[x] = line[x] if mask[z, y, x] else f32(0)
            for x in range(width):
                is_finite &= line[x] == line[x]
        for tone in range(len(mix)):
            for x in range(0, stride, LANES):
                total = every(0)
                for channel in range(channels):
                    total = total + every(mix[tone, channel]) * load_at(lines, channel * stride + x)
                store_at(out, row_at(rows, z, y) + tone * stride + x, total)
    return is_finite
