"""Sum up the marks in a table, with a row for each pair of a region and a label.

The sums are integers, so adding and removing runs in any order gives exactly the table of a fresh count.
"""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, helper, i64, kernel, u64, zeros
from ..compiling.lanes import prefetch
from ..regions.grid import Grid
from ..regions.runs import FIRST, LENGTH, VALUE, collect_rows

REGION, LABEL, COUNT, POSITION, COLOUR = 0, 1, 2, 3, 6
"""Columns of the table. POSITION starts the sums of z, y and x in cells, COLOUR those of the levels."""

# While it is filled, the table has one more column, which chains the rows of a region. A link is a row's index plus 1.
_LINK = -1
_AHEAD = 8  # runs, whose pixels are fetched early


def count_marks(grid: Grid, regions: int, runs: Array) -> Array:
    """The table of some runs."""
    blank = np.empty((0, COLOUR + len(grid.colours)), np.int64)
    return recount_marks(grid, blank, runs, np.zeros(regions, bool))


def recount_marks(grid: Grid, table: Array, changes: Array, touched: Array) -> Array:
    """A table after changes to its marks. `touched` has a flag for each region at least, and gains theirs."""
    room = len(table) + 512 + min(2 * len(touched), 8 * len(changes))
    return collect_rows(_tally, grid, table, changes, touched, room=room, columns=table.shape[1])


@helper
def _row_of(table: Array, latest: Array, region: int, label: int, used: int) -> int:
    """Follow the region's chain of rows, and start row `used` if none has the label."""
    row = latest[region] - 1
    while row >= 0 and table[row, LABEL] != label:
        row = table[row, _LINK] - 1
    if row < 0:
        row = used
        for column in range(table.shape[1]):
            table[row, column] = 0
        table[row, REGION] = region
        table[row, LABEL] = label
        table[row, _LINK] = latest[region]
        latest[region] = row + 1
    return row


@helper
def _key(table: Array, row: int) -> tuple[int, ...]:
    return (
        table[row, POSITION],
        table[row, POSITION + 1],
        table[row, POSITION + 2],
        table[row, COUNT],
        table[row, LABEL],
    )


@helper
def _copy_in_order(table: Array, latest: Array, ordered: Array) -> int:
    """By region, then by where the marks are, and only then by label. Returns the number of rows with any marks."""
    copied = 0
    for region in range(len(latest)):
        first = copied
        row = latest[region] - 1
        while row >= 0:
            if table[row, COUNT] > 0:
                place = first
                other = latest[region] - 1
                while other >= 0:
                    place += table[other, COUNT] > 0 and _key(table, other) < _key(table, row)
                    other = table[other, _LINK] - 1
                for column in range(ordered.shape[1]):
                    ordered[place, column] = table[row, column]
                copied += 1
            row = table[row, _LINK] - 1
    return copied


@helper
def _count_inside(inside: Array, first: int, stop: int) -> int:
    count = stop - first
    for i in range(first, stop if len(inside) else first):
        count -= not inside[i]
    return count


@kernel
def _tally(grid: Grid, earlier: Array, runs: Array, touched: Array, ordered: Array) -> int:
    """The table `earlier`, plus runs or changes."""
    _, height, width, channels = grid.levels.shape
    deep, tall, wide = grid.cell
    inside = grid.mask.reshape(-1)
    levels = grid.levels.reshape(-1, channels)
    table = empty((len(ordered), ordered.shape[1] + 1), np.int64)
    latest = zeros(len(touched), np.int32)
    for row in range(len(earlier)):
        _row_of(table, latest, earlier[row, REGION], earlier[row, LABEL], row)
        for column in range(COUNT, COLOUR + channels):
            table[row, column] = earlier[row, column]
    used = len(earlier)
    for run in range(len(runs)):
        prefetch(levels, runs[min(run + _AHEAD, len(runs) - 1), FIRST] * channels)
        line, left = divmod(runs[run, FIRST], width)
        right = left + runs[run, LENGTH]
        z, y = line // height // deep, line % height // tall
        ids = grid.regions[z, y]
        x, first = left // wide, left
        while first < right:
            region, last, pixels, sum_x = i64(ids[x]), first, 0, 0
            while last < right and ids[u64(x)] == region:
                end = min((x + 1) * wide, right)
                count = _count_inside(inside, line * width + last, line * width + end)
                pixels, sum_x, last, x = pixels + count, sum_x + count * x, end, x + 1
            for source in range(VALUE, runs.shape[1] if pixels else 0):
                label, sign = runs[run, source], 1 if source == VALUE else -1
                if label == 0:
                    continue
                if used == len(table):
                    return 4 * used
                touched[region] = True
                row = _row_of(table, latest, region, label, used)
                used = max(used, row + 1)
                table[row, COUNT] += sign * pixels
                table[row, POSITION] += sign * pixels * z
                table[row, POSITION + 1] += sign * pixels * y
                table[row, POSITION + 2] += sign * sum_x
                for c in range(channels):
                    total = 0
                    for i in range(u64(line * width + first), u64(line * width + last)):
                        total += i64(levels[i, c])  # which is 0 outside the mask
                    table[row, COLOUR + c] += sign * total
            first = last
    return _copy_in_order(table, latest, ordered)
