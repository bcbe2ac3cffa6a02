"""The guess from a trimap: each unknown colour as a mixture of colours that are known nearby.

Each tile picks a few unlike samples from the object's rim, and from the ground's. A pixel may be one of those, or lie
between a pair. The guess is the mean of alpha over these accounts, and pulls as far as they fit and agree.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, helper, kernel
from ...compiling.lanes import LANES, Lanes, every, larger, load, smaller, store
from .blocks import Window
from .laplacian import Colour, Guess, colour_at, dot, minus
from .strips import FAR, LEFT, TOP, any_in_strip, by_strip, picture_in, plane_of, spread_distances
from .tones import Tones

SAMPLES = 6
"""For each tile and side. A sample is a colour and its weight."""
WEIGHT = 3

_RIM_POINTS = 1024
_REACH = 80  # pixels at scale 1: how much farther than the nearest a sample may lie
_NEAR = 0.3 * _REACH  # and where it has half the weight
NOISE = 4 / 255
"""The distance between colours that halves the root of an account's likelihood."""
MIXED = 2.0
"""The odds of a mixture against a pure colour."""
PLACE = 2.0
"""How much it counts that alpha is like the pixel's place in the band."""

_PULL = 0.06
_AGREED = 0.01  # the variance of alpha that halves the pull
_FITTING = 0.01  # and the likelihood that does


class Rim(NamedTuple):
    """Known pixels beside others."""

    rows: Array
    columns: Array


class FromTrimap:
    steps = 72
    give = 1.0

    def __init__(self, tones: Tones, is_object: Array, is_unknown: Array, scale: float) -> None:
        self._is_object = is_object
        self._is_unknown = is_unknown
        # Samples and places vary slowly, so they are found on a grid of about the same size for any photo.
        self._pitch = round(scale)
        coarse = is_unknown[:: self._pitch, :: self._pitch]
        rims = _rim(~(is_object | is_unknown)), _rim(is_object)
        self._places = _places(coarse, is_object[:: self._pitch, :: self._pitch], rims, self._pitch)
        is_needed = _any_in_tile(is_unknown, LANES * self._pitch)
        self._samples = np.zeros((2, *is_needed.shape, SAMPLES, WEIGHT + 1), np.float32)
        for rim, samples in zip(rims, self._samples, strict=True):
            rows, columns = (along[:: 1 + len(along) // _RIM_POINTS] for along in rim)
            points = np.array([rows, columns], np.float32) / np.float32(self._pitch)
            pick_samples(points, tones.at(rows, columns), is_needed, samples)

    def guess(self, window: Window, colours: Array) -> Guess:
        is_unknown = plane_of(self._is_unknown[window], bool)
        strips = np.flatnonzero(any_in_strip(is_unknown))
        rows, columns = np.divmod(strips * LANES, is_unknown.shape[1])
        rows = (rows - TOP + window[0].start) // self._pitch
        columns = (columns[:, None] + np.arange(LANES) - LEFT + window[1].start) // self._pitch
        places = self._places[rows[:, None], np.minimum(columns, self._places.shape[1] - 1)]
        tiles = rows // LANES * self._samples.shape[2] + columns[:, 0] // LANES

        moments = np.empty((3, len(strips), LANES), np.float32)
        samples = self._samples.reshape(2, -1, SAMPLES, WEIGHT + 1)
        weigh_accounts(colours.reshape(3, -1), strips, samples, tiles, places, moments)
        likelihood, mean, square = moments
        pull = _PULL / (1 + (square - mean**2) / _AGREED) * likelihood / (likelihood + _FITTING)

        low = by_strip(plane_of(self._is_object[window], bool))[strips].astype(np.float32)
        high = low + by_strip(is_unknown)[strips]
        return Guess(strips, mean.clip(low, high), pull, low, high)

    def is_settled(self, window: Window) -> bool:
        return not self._is_unknown[window].any()


def _rim(side: Array) -> Rim:
    is_inner = side.copy()
    for values, flags in ((side, is_inner), (side.T, is_inner.T)):
        flags[1:] &= values[:-1]
        flags[:-1] &= values[1:]
    is_inner ^= side
    return Rim(*np.divmod(np.flatnonzero(is_inner), side.shape[1]))


def _any_in_tile(flags: Array, side: int) -> Array:
    rows = np.array([flags[top : top + side].any(axis=0) for top in range(0, len(flags), side)])
    return np.logical_or.reduceat(rows, np.arange(0, flags.shape[1], side), axis=1)


def _places(is_unknown: Array, is_object: Array, rims: tuple[Rim, Rim], pitch: int) -> Array:
    """Where each pixel lies in the band, from 0 at the ground to 1 at the object."""
    flags = plane_of(is_unknown, bool)
    strips = np.flatnonzero(any_in_strip(flags))
    distances = np.full((2, *flags.shape), FAR, np.uint16)
    for rim, plane in zip(rims, distances, strict=True):
        plane[TOP + rim.rows // pitch, LEFT + rim.columns // pitch] = 0
        spread_distances(plane, strips)
    from_ground, from_object = (by_strip(plane)[strips] + np.float32(1) for plane in distances)
    places = plane_of(is_object, np.float32)
    by_strip(places)[strips] = from_ground / (from_ground + from_object)
    return picture_in(places, is_unknown.shape)


@kernel
def pick_samples(points: Array, colours: Array, is_needed: Array, samples: Array) -> None:
    """For each needed tile, the nearest of the points, and then those whose colours are least like any picked.

    `points` is (2, n) and `colours` is (3, n).
    """
    count = points.shape[1]
    squares = empty(count, np.float32)
    near = empty((WEIGHT + 1, count), np.float32)
    novelty = empty(count, np.float32)
    for tile in range(is_needed.size):
        row, column = divmod(tile, is_needed.shape[1])
        if not is_needed[row, column]:
            continue
        y, x = np.float32((row + 0.5) * LANES), np.float32((column + 0.5) * LANES)
        for point in range(count):
            squares[point] = (points[0, point] - y) ** 2 + (points[1, point] - x) ** 2
        least = squares[0]
        for point in range(count):
            least = min(least, squares[point])
        nearest = np.sqrt(least)

        found = best = 0
        for point in range(count):
            if squares[point] < (nearest + _REACH) ** 2:
                for channel in range(3):
                    near[channel, found] = colours[channel, point]
                near[WEIGHT, found] = 1 / (1 + ((np.sqrt(squares[point]) - nearest) / _NEAR) ** 2)
                novelty[found] = np.inf
                best = found if squares[point] == least else best
                found += 1

        own, total = samples[row, column], 0.0
        for pick in range(SAMPLES):
            for value in range(WEIGHT + 1):
                own[pick, value] = near[value, best]
            total += own[pick, WEIGHT]
            red, green, blue = own[pick, 0], own[pick, 1], own[pick, 2]
            for other in range(found):
                square = (near[0, other] - red) ** 2 + (near[1, other] - green) ** 2 + (near[2, other] - blue) ** 2
                novelty[other] = min(novelty[other], square * near[WEIGHT, other])
            most = np.float32(0)
            for other in range(found):
                if novelty[other] > most:
                    best, most = other, novelty[other]
        for pick in range(SAMPLES):
            own[pick, WEIGHT] /= total


@helper
def _colour_of(sample: Array) -> Colour:
    return every(sample[0]), every(sample[1]), every(sample[2])


@helper
def _unlikelihood(square: Lanes) -> Lanes:
    """One over the likelihood of missing a colour by this squared distance. Its tail is heavy."""
    root = every(1) + square * every(1 / NOISE**2)
    return root * root


@kernel
def weigh_accounts(colours: Array, strips: Array, samples: Array, tiles: Array, places: Array, moments: Array) -> None:
    """Fill `moments` with each pixel's total likelihood, and the means of alpha and of its square."""
    one = every(1)
    for index in range(len(strips)):
        pixel, place = colour_at(colours, strips[index] * LANES), load(places[index])
        grounds, objects = samples[0, tiles[index]], samples[1, tiles[index]]
        opaque = clear = mixed = first = second = every(0)
        for pick in range(SAMPLES):
            from_object = minus(pixel, _colour_of(objects[pick]))
            opaque = opaque + every(objects[pick, WEIGHT]) * place / _unlikelihood(dot(from_object, from_object))
            ground = grounds[pick]
            offset = minus(pixel, _colour_of(ground))
            offset_square = dot(offset, offset)
            clear = clear + every(ground[WEIGHT]) * (one - place) / _unlikelihood(offset_square)
            for other in range(SAMPLES):
                front = objects[other]
                red, green, blue = front[0] - ground[0], front[1] - ground[1], front[2] - ground[2]
                length = red * red + green * green + blue * blue + np.float32(1e-9)
                along = dot(offset, (every(red), every(green), every(blue)))
                alpha = smaller(larger(along * every(np.float32(1) / length), every(0)), one)
                miss = offset_square - alpha * (along + along - alpha * every(length))
                # A long line spreads its likelihood thin, and a short one says little of alpha.
                vagueness = np.float32(NOISE**2) / (np.float32(NOISE**2) + length)
                odds = every(np.float32(MIXED) * ground[WEIGHT] * front[WEIGHT] * np.sqrt(vagueness))
                misplaced = one + every(PLACE) * (alpha - place) * (alpha - place)
                likelihood = odds / (_unlikelihood(larger(miss, every(0))) * misplaced)
                mixed = mixed + likelihood
                first = first + likelihood * alpha
                second = second + likelihood * (alpha * alpha + every(vagueness * np.float32(1 / 12)))
        total = opaque + clear + mixed
        store(moments[0, index], total)
        store(moments[1, index], (opaque + first) / total)
        store(moments[2, index], (opaque + second) / total)
