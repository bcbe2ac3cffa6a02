"""A network with one hidden layer, run on a pyramid.

Its first layer is linear. So each level's part of it is summed at that level's own size, and only then enlarged.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import helper, kernel, u64, zeros
from ..compiling.lanes import LANES, Lanes, every, first_aligned, first_woven, larger, load_at, second_woven, store_at
from .planes import BLOCK, Planes, fetch_part, new_planes, row_at
from .products import NO_FLOOR
from .pyramid import Scale

HIDDEN = LANES

Block = tuple[Lanes, Lanes]


class Network(NamedTuple):
    """logits = output @ max(hidden @ features + hidden_bias, 0) + output_bias.

    Those are of all classes but the first, whose logit is 0. That halves the later work for two classes.
    """

    hidden: Array
    hidden_bias: Array
    output: Array
    output_bias: Array


class Stage(NamedTuple):
    """A level of the pyramid, and its part of the first layer."""

    level: Planes
    scale: Scale
    weights: Array


def stages_of(network: Network, levels: list[Planes], scales: tuple[Scale, ...]) -> list[Stage]:
    weights = np.split(network.hidden, np.cumsum([scale.planes for scale in scales[:-1]]), axis=1)
    return [Stage(level, scale, own.copy()) for level, scale, own in zip(levels, scales, weights, strict=True)]


def logits_of(network: Network, stages: list[Stage], slices: range, rows: range, spares: int) -> list[Planes]:
    """A plane for each logit, in some `slices` and `rows` of the first level, and so many `spares` of that size."""
    parts = [(slices, rows)]
    for level, scale, _ in stages[1:]:
        slices, rows = _under(slices, scale.axes[0], level.shape[0]), _under(rows, scale.axes[1], level.shape[1])
        parts.append((slices, rows))
    shapes = [(len(part[0]), len(part[1]), stage.level.width) for part, stage in zip(parts, stages, strict=True)]
    kinds = [(shapes[0], len(network.output))] * (1 + spares) + [(shape, HIDDEN) for shape in shapes[1:]]
    *results, coarser = new_planes(*kinds, ((1, 1, shapes[-1][2]), HIDDEN))
    coarser.rows[:] = network.hidden_bias[:, None]
    halved, corner = (0, 0, 0), (0, 0)
    for index in reversed(range(len(stages))):
        (level, scale, weights), target = stages[index], results[spares + index]
        corners = parts[index][0].start, parts[index][1].start, *corner
        last_layer = index == 0, network.output, network.output_bias
        network_rows(level.rows, weights, coarser.rows, halved, corners, *last_layer, *target)
        coarser, halved, corner = target, scale.axes, corners[:2]
    return results[spares::-1]


def _under(part: range, is_halved: int, extent: int) -> range:
    """The rows of the next coarser level from which some rows are interpolated."""
    return range(part.start // 2, min(part.stop // 2 + 1, extent)) if is_halved else part


@helper
def _mean_at(sums: Array, rows: tuple[int, int, int, int], at: int) -> Lanes:
    a, b, c, d = rows
    if a == d:
        return load_at(sums, a + at)
    near = load_at(sums, a + at) + load_at(sums, b + at)
    far = near if a == c else load_at(sums, c + at) + load_at(sums, d + at)
    return (near + far) * every(0.25)


@helper
def _enlarged(sums: Array, rows: tuple[int, int, int, int], at: int, is_halved: int) -> Block:
    """A block of one unit's sums, from the mean of four coarser `rows`."""
    own = _mean_at(sums, rows, at)
    if not is_halved:
        return own, _mean_at(sums, rows, at + LANES)
    between = (own + _mean_at(sums, rows, at + 1)) * every(0.5)
    return first_woven(own, between), second_woven(own, between)


@helper
def _plus(block: Block, weight: float, flat: Array, at: int) -> Block:
    return block[0] + every(weight) * load_at(flat, at), block[1] + every(weight) * load_at(flat, at + LANES)


@helper
def _store_block(flat: Array, at: int, block: Block, floor: float) -> None:
    store_at(flat, at, larger(block[0], every(floor)))
    store_at(flat, at + LANES, larger(block[1], every(floor)))


@kernel
def network_rows(
    level: Array,
    weights: Array,
    coarser: Array,
    halved: Triple,
    corners: tuple[int, int, int, int],
    is_last: bool,
    output: Array,
    bias: Array,
    target: Array,
    width: int,
) -> None:
    """target = weights @ level + the `coarser` sums, enlarged. If it `is_last`, the logits of that.

    `corners` are the first slice and row that the target holds, and then those that the coarser sums hold.
    """
    first_z, first_y, coarser_z, coarser_y = corners
    planes, sums, out = level.reshape(-1), coarser.reshape(-1), target.reshape(-1)
    depth, height, count, stride = target.shape
    room = zeros(HIDDEN * BLOCK + LANES, np.float32)
    units = room[first_aligned(room) :]
    floor = 0.0 if is_last else NO_FLOOR
    for row in range(depth * height):
        z, y = first_z + row // height, first_y + row % height
        front, back = (z >> halved[0]) - coarser_z, ((z + halved[0]) >> halved[0]) - coarser_z
        above, below = (y >> halved[1]) - coarser_y, ((y + halved[1]) >> halved[1]) - coarser_y
        around = (
            row_at(coarser, front, above),
            row_at(coarser, front, below),
            row_at(coarser, back, above),
            row_at(coarser, back, below),
        )
        own, to = row_at(level, z, y), row * count * stride
        following, following_sums = row_at(level, z, y + 1), row_at(coarser, back if y & 1 else front, below + 1)
        for x in range(0, stride, BLOCK):
            fetch_part(planes, following, level.shape[2], x, BLOCK)
            fetch_part(sums, following_sums, HIDDEN, x >> halved[2], BLOCK >> halved[2])
            fetch_part(out, to + count * stride, count, x, BLOCK)
            if x >= width:
                for plane in range(count):
                    _store_block(out, to + plane * stride + x, (every(0), every(0)), 0.0)
                continue
            result, first, step = (units, 0, BLOCK) if is_last else (out, to + x, stride)
            for unit in range(0, HIDDEN, 2):  # two at once share their loads
                at = unit * coarser.shape[3] + (x >> halved[2])
                one = _enlarged(sums, around, at, halved[2])
                other = _enlarged(sums, around, at + coarser.shape[3], halved[2])
                for plane in range(weights.shape[1]):
                    one = _plus(one, weights[u64(unit), u64(plane)], planes, own + plane * stride + x)
                    other = _plus(other, weights[u64(unit + 1), u64(plane)], planes, own + plane * stride + x)
                _store_block(result, first + unit * step, one, floor)
                _store_block(result, first + (unit + 1) * step, other, floor)
            for label in range(count if is_last else 0):
                logit = every(bias[label]), every(bias[label])
                for unit in range(HIDDEN):
                    logit = _plus(logit, output[label, unit], units, unit * BLOCK)
                _store_block(out, to + label * stride + x, logit, NO_FLOOR)
        for plane in range(count):  # for the last pixel of the next level
            out[to + plane * stride + width] = out[to + plane * stride + width - 1]
