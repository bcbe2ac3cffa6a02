"""The operations that the network is made of. They work on rows of LANES numbers, one for each slot and node."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, f32, helper, i64, u64, zeros
from ...compiling.lanes import LANES, Lanes, chosen, every, every_at, larger, load, load_at, smaller, store, store_at

LINEAR, RELU = -np.inf, 0.0
"""Activations, as the floor under a layer's result."""

GROWTH_BOUNDS = -10.0, 8.0

Six = tuple[Lanes, ...]
"""Six rows at a time share each row of a matrix. That keeps the multipliers busy, and fits the registers of AVX2."""


@helper
def grown(x: Lanes) -> Lanes:
    """(1 + x / 16)¹⁶, which is close to exp(x), for x between GROWTH_BOUNDS."""
    y = every(1) + smaller(larger(x, every(GROWTH_BOUNDS[0])), every(GROWTH_BOUNDS[1])) * every(1 / 16)
    for _ in range(4):
        y = y * y
    return y


@helper
def _add_to_six(
    sums: Six, x: Array, first: int, row_step: int, column_step: int, columns: int, matrix: Array, used: int
) -> Six:
    """Add six rows of `x` times the rows of a matrix from `used` on. The place and the steps count numbers."""
    a, b, c, d, e, f = sums
    for column in range(columns):
        at, weights = first + column * column_step, load_at(matrix, (used + column) * LANES)
        a = a + every_at(x, at) * weights
        b = b + every_at(x, at + row_step) * weights
        c = c + every_at(x, at + 2 * row_step) * weights
        d = d + every_at(x, at + 3 * row_step) * weights
        e = e + every_at(x, at + 4 * row_step) * weights
        f = f + every_at(x, at + 5 * row_step) * weights
    return a, b, c, d, e, f


@helper
def _add_to_one(total: Lanes, x: Array, first: int, column_step: int, columns: int, matrix: Array, used: int) -> Lanes:
    for column in range(columns):
        total = total + every_at(x, first + column * column_step) * load_at(matrix, (used + column) * LANES)
    return total


@helper
def _load_six(rows: Array, at: int) -> Six:
    return (
        load_at(rows, at),
        load_at(rows, at + LANES),
        load_at(rows, at + 2 * LANES),
        load_at(rows, at + 3 * LANES),
        load_at(rows, at + 4 * LANES),
        load_at(rows, at + 5 * LANES),
    )


@helper
def _store_six(rows: Array, at: int, sums: Six, floor: Lanes) -> None:
    for row in range(6):
        store_at(rows, at + row * LANES, larger(sums[row], floor))


@helper
def _add_products(inputs: tuple[Array, ...], matrix: Array, floor: Lanes, out: Array) -> None:
    whole = len(out) // 6 * 6 * LANES
    for at in range(0, whole, 6 * LANES):
        sums = _load_six(out, at)
        for place, x in enumerate(inputs):
            sums = _add_to_six(sums, x, at, LANES, 1, LANES, matrix, place * LANES)
        _store_six(out, at, sums, floor)
    for at in range(whole, out.size, LANES):
        total = load_at(out, at)
        for place, x in enumerate(inputs):
            total = _add_to_one(total, x, at, 1, LANES, matrix, place * LANES)
        store_at(out, at, larger(total, floor))


@builder
def dense(inputs: tuple[Array, ...], matrix: Array, floor: float, out: Array) -> None:
    """Add to `out` the inputs, side by side, times a matrix. What falls below the `floor` is raised to it."""
    _add_products(inputs, matrix, every(floor), out)


@builder
def dense_clues(clues: Array, first: int, matrix: Array, floor: float, out: Array) -> None:
    """The same for the columns of `clues` from `first` on."""
    (count, step), whole = clues.shape, len(out) // 6 * 6
    for row in range(0, whole, 6):
        sums = _add_to_six(_load_six(out, row * LANES), clues, first + row, 1, step, count, matrix, 0)
        _store_six(out, row * LANES, sums, every(floor))
    for row in range(whole, len(out)):
        total = _add_to_one(load_at(out, row * LANES), clues, first + row, step, count, matrix, 0)
        store_at(out, row * LANES, larger(total, every(floor)))


@helper
def fill_offsets(matrix: Array, out: Array) -> None:
    """Start each row of `out` as a matrix's last."""
    for row in range(len(out)):
        store_at(out, row * LANES, load_at(matrix, matrix.size - LANES))


@helper
def take_rows(rows: Array, at: Array, out: Array) -> None:
    for row in range(len(at)):
        store_at(out, row * LANES, load_at(rows, i64(at[row]) * LANES))


@helper
def grow(rows: Array) -> None:
    for at in range(0, rows.size, LANES):
        store_at(rows, at, grown(load_at(rows, at)))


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
