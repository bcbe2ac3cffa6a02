"""The four operations that the network is made of. They work on rows of LANES numbers, one for each slot and node."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, f32, helper, i64, u64, zeros
from ...compiling.lanes import LANES, Lanes, chosen, every, larger, load, smaller, store

LINEAR, RELU, GROWTH = map(i64, range(3))  # for each plain integer, Numba would compile `dense` again
"""Activations. GROWTH is (1 + x / 16)¹⁶, which is close to exp(x), for x between GROWTH_BOUNDS."""

GROWTH_BOUNDS = -10.0, 8.0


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


@builder
def dense(inputs: tuple[Array, ...], matrix: Array, activation: int, offsets: Array, at: Array, out: Array) -> None:
    """The inputs, side by side, times a matrix, plus a row of `offsets`.

    That is the row which `at` gives or, if that is empty, the same row or the only one. `out` may be the `offsets`.
    """
    # Six rows at a time share each row of the matrix. That keeps the multipliers busy, and fits the registers of AVX2.
    for first in range(0, len(out), 6):
        rows = _six_rows(first, len(out))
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


@helper
def spread(one: Array, other: Array, costs: Array, pace: Lanes, ends: Array) -> None:
    """Give each node the most that any has, less `pace` times the `costs` of the edges on the way from there.

    Ways run down the list of edges and back up. Regions are numbered in the order of the pixels, and edges by their
    lower end, so that is a sweep down the image and one back. Each step waits for the one before, so two slots go
    side by side.
    """
    _sweep_down(one, other, costs, pace, ends[0], ends[1])
    _sweep_up(one, other, costs, pace, ends[0], ends[1])


@helper
def rivals(rows: Array, first: int, last: int, out: Array) -> None:
    """The most that any other slot has at nodes first:last of `rows` (slots, nodes), into the start of `out`."""
    for node in range(u64(first), u64(last)):
        best = second = every(-np.inf)
        for slot in range(len(rows)):
            own = load(rows[slot, node])
            second = larger(second, smaller(best, own))
            best = larger(best, own)
        for slot in range(len(rows)):
            is_behind = best - load(rows[slot, node])
            store(out[slot, node - u64(first)], chosen(is_behind, best, second))


@helper
def _add_up(rows: Array, group: Array, sums: Array, counts: Array) -> None:
    for row in range(len(rows)):
        store(sums[group[row]], load(sums[group[row]]) + load(rows[row]))
        counts[group[row]] += f32(1)


@builder
def means(rows: Array, group: Array, groups: int) -> Array:
    """A row for each group."""
    sums, counts = zeros((groups, LANES), np.float32), zeros(groups, np.float32)
    _add_up(rows, group, sums, counts)
    for own in range(groups):
        store(sums[own], load(sums[own]) * every(f32(1) / max(counts[own], f32(1))))
    return sums
