"""Closed-form matting (Levin, Lischinski and Weiss, 2008), with a pull toward a guess.

Within each window of 3×3 pixels, alpha should be an affine function of the colour. What is left over, summed
over the windows, is αᵀLα. `relax` lowers that, plus the pull, between bounds.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import helper, kernel
from ...compiling.lanes import LANES, Lanes, every, larger, load, load_at, new_rows, smaller, store, store_at
from .strips import by_strip

EPSILON = 5e-6
"""The cost of the affine function's slope, for colours from 0 to 1."""
_ROUNDING = 1e-5  # of a window's spread, added to EPSILON: float32 cannot invert a matrix that is nearer singular

SPAN = 5
"""Two pixels share a window if they lie in a square of this side."""

_STEP = 1.25 / 9  # no eigenvalue of L passes 9, and momentum is stable up to 4/3: which leaves 0.6 for the pull
_TOGETHER = 8  # steps that go down the plane in one sweep, while its weights are in the cache
_LAG = 3  # rows between them: one more than a pixel sees


class Guess(NamedTuple):
    """What is believed of alpha before the solve. Each array of float32 has a row for each strip."""

    strips: Array
    alpha: Array
    pull: Array
    """The weight of the squared difference from `alpha`."""
    low: Array
    high: Array


def solve(colours: Array, is_centre: Array, alpha: Array, guess: Guess, steps: int, give: float) -> None:
    """Fill the guess's strips in the plane `alpha`.

    `colours` is three planes, and `is_centre` one with 1 where a whole window fits. At `give` from the guess, the
    pull has fallen to half: so a guess is either nearly kept, or freely left.
    """
    stride = alpha.shape[1]
    weights = new_rows(len(guess.strips) * SPAN * SPAN).reshape(-1, SPAN * SPAN * LANES)
    weigh_neighbours(colours.reshape(3, -1), is_centre.ravel(), stride, guess.strips, weights)
    by_strip(alpha)[guess.strips] = guess.alpha
    found = guess.alpha.copy()
    row_starts = guess.strips.searchsorted(np.arange(len(alpha) + 1) * (stride // LANES))
    relax(weights, row_starts, stride, guess, steps, give, np.tile(alpha.ravel(), (2, 1)), found)
    by_strip(alpha)[guess.strips] = found


Colour = tuple[Lanes, Lanes, Lanes]


@helper
def colour_at(colours: Array, at: int) -> Colour:
    return load_at(colours[0], at), load_at(colours[1], at), load_at(colours[2], at)


@helper
def minus(a: Colour, b: Colour) -> Colour:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@helper
def dot(a: Colour, b: Colour) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@helper
def _mean_colour(colours: Array, centre: int, stride: int) -> Colour:
    red = green = blue = every(0)
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            colour = colour_at(colours, centre + dy * stride + dx)
            red, green, blue = red + colour[0], green + colour[1], blue + colour[2]
    ninth = every(1 / 9)
    return red * ninth, green * ninth, blue * ninth


@helper
def _over_scatter(colours: Array, centre: int, stride: int, mean: Colour, offset: Colour) -> Colour:
    """(S + εI)⁻¹ × offset, where S is the scatter matrix of a window's colours. By Gaussian elimination."""
    rr = rg = rb = gg = gb = bb = every(0)
    for dy in range(-1, 2):
        for dx in range(-1, 2):
            r, g, b = minus(colour_at(colours, centre + dy * stride + dx), mean)
            rr, rg, rb = rr + r * r, rg + r * g, rb + r * b
            gg, gb, bb = gg + g * g, gb + g * b, bb + b * b
    epsilon = every(EPSILON) + every(_ROUNDING) * (rr + gg + bb)

    over_r = every(1) / (rr + epsilon)
    g_by_r, b_by_r = rg * over_r, rb * over_r
    over_g = every(1) / (gg + epsilon - g_by_r * rg)
    gb_left = gb - g_by_r * rb
    b_by_g = gb_left * over_g
    bb_left = bb + epsilon - b_by_r * rb - b_by_g * gb_left

    green_left = offset[1] - g_by_r * offset[0]
    blue = (offset[2] - b_by_r * offset[0] - b_by_g * green_left) / bb_left
    green = green_left * over_g - b_by_g * blue
    return offset[0] * over_r - g_by_r * green - b_by_r * blue, green, blue


@kernel
def weigh_neighbours(colours: Array, is_centre: Array, stride: int, strips: Array, weights: Array) -> None:
    """Fill each strip's row of `weights` with -L toward the SPAN × SPAN pixels around, LANES values for each."""
    for index in range(len(strips)):
        at, own = strips[index] * LANES, weights[index]
        for place in range(SPAN * SPAN):
            store_at(own, place * LANES, every(0))
        for window in range(9):
            top, left = divmod(window, 3)
            centre = at + (top - 1) * stride + left - 1
            mean = _mean_colour(colours, centre, stride)
            slope = _over_scatter(colours, centre, stride, mean, minus(colour_at(colours, at), mean))
            counts = load_at(is_centre, centre)
            for y in range(3):
                for x in range(3):
                    other = minus(colour_at(colours, centre + (y - 1) * stride + x - 1), mean)
                    place = ((top + y) * SPAN + left + x) * LANES
                    store_at(own, place, load_at(own, place) + counts * (every(1 / 9) + dot(slope, other)))


@helper
def _laplacian(weights: Array, alpha: Array, at: int, stride: int) -> Lanes:
    own, total = load_at(alpha, at), every(0)
    for y in range(SPAN):
        row = every(0)
        for x in range(SPAN):
            row = row + load_at(weights, (y * SPAN + x) * LANES) * (own - load_at(alpha, at + (y - 2) * stride + x - 2))
        total = total + row
    return total


@helper
def _advance(
    weights: Array,
    stride: int,
    guess: Guess,
    index: int,
    step: int,
    give: float,
    ahead: Array,
    then: Array,
    found: Array,
) -> None:
    """One step for one strip: from the point `ahead` to `found`, and with momentum on to `then`."""
    at = guess.strips[index] * LANES
    alpha = load_at(ahead, at)
    off = alpha - load(guess.alpha[index])
    pull = load(guess.pull[index]) / (every(1) + larger(off, every(0) - off) * every(1 / give))
    moved = alpha - every(_STEP) * (_laplacian(weights[index], ahead, at, stride) + pull * off)
    moved = smaller(larger(moved, load(guess.low[index])), load(guess.high[index]))
    store_at(then, at, moved + every(step / (step + 3)) * (moved - load(found[index])))
    store(found[index], moved)


@kernel
def relax(
    weights: Array, row_starts: Array, stride: int, guess: Guess, steps: int, give: float, points: Array, found: Array
) -> None:
    """Nesterov's projected gradient steps on `found`. `points` is two flat planes that start as it does.

    Unlike conjugate gradients this takes no sum over the picture, so blocks agree where they overlap.
    """
    height = len(row_starts) - 1
    for first in range(0, steps, _TOGETHER):
        for front in range(height + _TOGETHER * _LAG):
            for step in range(first, min(first + _TOGETHER, steps)):
                row = front - (step - first) * _LAG
                if 0 <= row < height:
                    ahead, then = points[step % 2], points[1 - step % 2]
                    for index in range(row_starts[row], row_starts[row + 1]):
                        _advance(weights, stride, guess, index, step, give, ahead, then, found)
