"""What regions look like, in a form that no gain or offset of the image changes much."""

import numpy as np

from ...arrays import GOLDEN, Array
from ...compiling.jit import builder, f32, full, helper, i64, kernel, zeros
from ...compiling.lanes import at_least, at_most
from ...graph.buckets import nth_least
from ...weights import Weights
from .resemblance import LEAST_LOOKS, PLACE

TEXTURE, COLOUR = PLACE, PLACE + 1
"""Rows of a point: the square root of its spread, and then its channels."""

SHADES = 32

_FLAT = 1e-3  # roughness below this is rounding
_FLAT_UNIT = 0.3
_MOST_RATIO = 2.0**11


def as_points(place: Array, spread: Array, colour: Array, is_lab: bool, weights: Weights) -> Array:
    """Rows of place, texture and colour. Lab's a and b are divided by the lightness, since shade scales all three."""
    points = np.zeros((PLACE + max(1 + len(colour), LEAST_LOOKS), len(spread)), np.float32)
    _fill_points(place, spread, colour, is_lab and len(colour) == 3, weights.chroma, weights.shadow, points)
    return points


@kernel
def _fill_points(
    place: Array, spread: Array, colour: Array, has_chroma: bool, chroma: float, shadow: float, points: Array
) -> None:
    for axis in range(PLACE):
        for i in range(len(spread)):
            points[axis, i] = place[axis, i]
    for i in range(len(spread)):
        points[TEXTURE, i] = np.sqrt(spread[i])
    for c in range(len(colour)):
        for i in range(len(spread)):
            factor = f32(chroma) / (colour[0, i] + f32(shadow)) if has_chroma and c > 0 else f32(1)
            points[COLOUR + c, i] = colour[c, i] * factor


def point_scales(rows: int, unit: float, weights: Weights) -> Array:
    """What makes a difference of 1 between two points the width of the kernel, where differences are about `unit`."""
    width = weights.kernel_width * unit
    return np.array([1] * PLACE + [weights.texture / width**0.5] + [1 / width] * (rows - COLOUR), np.float32)


@builder
def typical(roughness: Array) -> float:
    """The median roughness, which is the unit of all differences in colour. Flat regions have none to offer."""
    flat = 0
    for value in roughness:
        flat += value < _FLAT
    if flat == len(roughness):
        return _FLAT_UNIT
    median = np.float64(nth_least(roughness, (flat + len(roughness)) // 2))
    # Where most is flat, the rest may be noise, or it may be all edges.
    return min(median, _FLAT_UNIT) if 2 * flat > len(roughness) else median


@helper
def logarithm(x: np.float32) -> np.float32:
    """Within 0.09 of log₂, exact at powers of two, and rising. It vectorises."""
    return f32(f32(x).view(np.int32)) * f32(2.0**-23) - f32(127)


@kernel
def sort_into_shades(colours: Array, shade: Array) -> None:
    """Give each region the most alike of SHADES regions, which are by turns a common one and the oddest one left."""
    count = len(shade)
    least = full(count, np.inf, np.float32)
    gaps, picked = zeros(count, np.float32), zeros(count, np.float32)
    oddest = 0
    for own in range(SHADES):
        centre = oddest if own % 2 else i64((own * GOLDEN + 0.3) % 1 * count)
        for c in range(len(colours)):
            values = colours[c]
            for region in range(count):
                gaps[region] = (values[region] - values[centre]) ** 2 + (gaps[region] if c else f32(0))
        for region in range(count):
            picked[region] = at_least(picked[region], f32(own) * f32(gaps[region] < least[region]))
            least[region] = at_most(least[region], gaps[region])
        most = f32(-1)
        for region in range(own // 2 % 4 % count, count * (1 - own % 2), 4):
            oddest = region if least[region] > most else oddest
            most = max(most, least[region])
    for region in range(count):
        shade[region] = np.int32(picked[region])


@helper
def log_ratio(ratio: np.float32) -> np.float32:
    """A ratio of colour differences as a clue."""
    return f32(0.5) * logarithm(min(ratio, f32(_MOST_RATIO)) + f32(0.125))
