"""The four operations that the network is made of. They work on rows of LANES numbers, one for each slot and node."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, helper, kernel, u64, zeros
from ...compiling.lanes import LANES, Lanes, chosen, every, larger, load, load_at, new_rows, smaller, store, store_at
from ...compiling.threads import in_bands

LINEAR, RELU, GROWTH = range(3)
"""Activations. GROWTH is (1 + x / 16)¹⁶, which is close to exp(x), for x between GROWTH_BOUNDS."""

GROWTH_BOUNDS = -10.0, 8.0

_PIXELS_PER_ROW = 10  # the work on a row, as `in_bands` counts it
_SAME_ROWS = np.empty(0, np.uint32)


class Groups(NamedTuple):
    """A partition of the rows."""

    of_row: Array  # uint32
    number: int


class Layers:
    """The operations on Numba kernels, with some fitted `matrices`. The training has their twin in PyTorch."""

    def __init__(self, matrices: Mapping[str, Array]) -> None:
        self._matrices = matrices

    def dense(
        self, name: str, activation: int, *inputs: Array, plus: Array | None = None, at: Array = _SAME_ROWS
    ) -> Array:
        """The inputs, side by side, times a matrix.

        To that is added the matrix's last row or else `plus`: its only row, its same row, or the row that `at` gives.
        """
        matrix = self._matrices[name]
        out = new_rows(len(inputs[0]))
        offsets = matrix[-1:] if plus is None else plus
        in_bands(
            _dense, inputs, matrix, offsets, at, activation, out, count=len(out), pixels=_PIXELS_PER_ROW * len(out)
        )
        return out

    def spread(self, rows: Array, costs: Array, pace: Array, ends: Array, slots: int) -> Array:
        """In each lane and slot, the most that any node has, less the `costs` of the edges on the way from there.

        The one row of `pace` multiplies the costs. Ways run down the list of edges and back up. Regions are numbered
        in the order of the pixels, and edges by their lower end, so that is a sweep down the image and one back.
        """
        out = new_rows(len(rows))
        out[:] = rows
        by_slot, pairs = out.reshape(slots, -1, LANES), (slots + 1) // 2
        in_bands(_spread, by_slot, costs, pace, ends, count=pairs, pixels=_PIXELS_PER_ROW * slots * len(costs))
        return out

    def rivals(self, rows: Array, slots: int) -> Array:
        """In each lane, the most that any other slot has at the node."""
        out = new_rows(len(rows))
        _rivals(rows.reshape(slots, -1, LANES), out.reshape(slots, -1, LANES))
        return out

    def means(self, rows: Array, groups: Groups) -> Array:
        out = np.zeros((groups.number, LANES), np.float32)
        _means(rows, groups.of_row, out)
        return out


@helper
def grown(x: Lanes) -> Lanes:
    y = every(1) + smaller(larger(x, every(GROWTH_BOUNDS[0])), every(GROWTH_BOUNDS[1])) * every(1 / 16)
    for _ in range(4):
        y = y * y
    return y


@helper
def _activated(x: Lanes, activation: int) -> Lanes:
    if activation == GROWTH:
        return grown(x)
    return larger(x, every(0)) if activation == RELU else x


@helper
def _offset(offsets: Array, at: Array, row: np.uint64) -> Lanes:
    return load(offsets[u64(at[row]) if len(at) else min(row, u64(len(offsets) - 1))])


@helper
def _six_rows(first: int, stop: int) -> tuple[np.uint64, ...]:
    """At the end, the last row stands in for those beyond it."""
    row, last = u64(first), u64(stop - 1)
    return (
        row,
        min(row + u64(1), last),
        min(row + u64(2), last),
        min(row + u64(3), last),
        min(row + u64(4), last),
        min(row + u64(5), last),
    )


@kernel
def _dense(
    inputs: tuple[Array, ...],
    matrix: Array,
    offsets: Array,
    at: Array,
    activation: int,
    out: Array,
    start: int,
    stop: int,
) -> None:
    # Six rows at a time share each row of the matrix. That keeps the multipliers busy, and fits the registers of AVX2.
    for first in range(start, stop, 6):
        rows = _six_rows(first, stop)
        a, b, c = _offset(offsets, at, rows[0]), _offset(offsets, at, rows[1]), _offset(offsets, at, rows[2])
        d, e, f = _offset(offsets, at, rows[3]), _offset(offsets, at, rows[4]), _offset(offsets, at, rows[5])
        used = u64(0)
        for x in inputs:
            for column in range(u64(x.shape[1])):
                weights = load(matrix[used + column])
                a = a + every(x[rows[0], column]) * weights
                b = b + every(x[rows[1], column]) * weights
                c = c + every(x[rows[2], column]) * weights
                d = d + every(x[rows[3], column]) * weights
                e = e + every(x[rows[4], column]) * weights
                f = f + every(x[rows[5], column]) * weights
            used += u64(x.shape[1])
        store(out[rows[0]], _activated(a, activation))
        store(out[rows[1]], _activated(b, activation))
        store(out[rows[2]], _activated(c, activation))
        store(out[rows[3]], _activated(d, activation))
        store(out[rows[4]], _activated(e, activation))
        store(out[rows[5]], _activated(f, activation))


@helper
def _sweep_down(one: Array, other: Array, costs: Array, factor: Lanes, low: Array, high: Array) -> None:
    for edge in range(u64(len(costs))):
        source, target, cost = low[edge], high[edge], load(costs[edge]) * factor
        a = larger(load(one[source]) - cost, load(one[target]))
        b = larger(load(other[source]) - cost, load(other[target]))
        store(one[target], a)
        store(other[target], b)


@helper
def _sweep_up(one: Array, other: Array, costs: Array, factor: Lanes, low: Array, high: Array) -> None:
    """Edges in a row share their target, which stays in registers for as long."""
    edge = u64(len(costs))
    while edge > 0:
        target = low[edge - u64(1)]
        a, b = load(one[target]), load(other[target])
        while edge > 0 and low[edge - u64(1)] == target:
            edge -= u64(1)
            source, cost = high[edge], load(costs[edge]) * factor
            a = larger(load(one[source]) - cost, a)
            b = larger(load(other[source]) - cost, b)
        store(one[target], a)
        store(other[target], b)


@kernel
def _spread(rows: Array, costs: Array, pace: Array, ends: Array, start: int, stop: int) -> None:
    factor = load(pace[0])
    # Each step waits for the one before, so two slots go side by side.
    for pair in range(start, stop):
        one, other = rows[2 * pair], rows[min(2 * pair + 1, len(rows) - 1)]
        _sweep_down(one, other, costs, factor, ends[0], ends[1])
        _sweep_up(one, other, costs, factor, ends[0], ends[1])


@kernel
def _rivals(rows: Array, out: Array) -> None:
    slots, step = len(rows), rows.shape[1] * LANES
    source, target = rows.reshape(-1), out.reshape(-1)
    for first in range(0, step, LANES):
        best = second = every(-np.inf)
        for slot in range(slots):
            own = load_at(source, first + slot * step)
            second = larger(second, smaller(best, own))
            best = larger(best, own)
        for slot in range(slots):
            is_behind = best - load_at(source, first + slot * step)
            store_at(target, first + slot * step, chosen(is_behind, best, second))


@kernel
def _means(rows: Array, group: Array, out: Array) -> None:
    counts = zeros(len(out), np.float32)
    for row in range(len(rows)):
        store(out[group[row]], load(out[group[row]]) + load(rows[row]))
        counts[group[row]] += f32(1)
    for own in range(len(out)):
        store(out[own], load(out[own]) * every(f32(1) / max(counts[own], f32(1))))
