"""From a label for each region to a label for each cell, sharing out the regions that hold another label's marks."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, f32, full, helper, i64, kernel, u64, zeros
from ..graph.buckets import position
from ..graph.heap import pop, push
from ..prompts.form import Prompts
from ..regions.grid import Grid, neighbours
from ..weights import Weights

WHOLE, PARTLY_CLAIMED, CONTESTED = range(3)
"""A region holds no foreign marks, only foreign marks, or both foreign marks and marks of its own label."""


def label_cells(grid: Grid, colour: Array, prompts: Prompts, labels: Array, weights: Weights) -> tuple[Array, Array]:
    """Each cell's label, and the state of each region, given the regions' mean `colour` and `labels`.

    Outside the mask the label is one past the last.
    """
    marks = prompts.marks
    state = np.zeros(len(labels) + 1, np.uint8)
    cells = np.empty(grid.regions.shape, np.int32)
    count = _spread_labels(grid.regions, labels, len(prompts.values), marks.region, marks.label, state, cells)
    if count:
        split = np.empty(count, np.int64)
        sources = np.full(count, -1, np.int32)
        by_value = prompts.values.argsort(kind="stable")
        _list_split_cells(grid, marks.image, prompts.values.take(by_value), by_value, cells, split, sources)
        _grow_marks(grid, colour, state, split, sources, weights.split_step, weights.split_reach, cells)
    return cells, state


@kernel
def _spread_labels(
    regions: Array, labels: Array, outside: int, marked_region: Array, marked_label: Array, state: Array, cells: Array
) -> int:
    """Fill `state` and `cells`. In a region that is not WHOLE, cells get ~label. Returns the number of those."""
    has_split = False
    for group in range(len(marked_region)):
        if marked_label[group] != labels[marked_region[group]]:
            state[marked_region[group]] = PARTLY_CLAIMED
            has_split = True
    for group in range(len(marked_region)):
        if marked_label[group] == labels[marked_region[group]] and state[marked_region[group]] != WHOLE:
            state[marked_region[group]] = CONTESTED
    tagged = full(len(labels) + 1, outside, np.int32)
    for region in range(len(labels)):
        tagged[region] = labels[region] if state[region] == WHOLE else ~labels[region]
    source, target = regions.reshape(-1), cells.reshape(-1)
    for i in range(len(source)):
        target[i] = tagged[source[i]]
    count = 0
    for i in range(len(target) if has_split else 0):
        count += target[i] < 0
    return count


@helper
def _first_mark(grid: Grid, marks: Array, cell: int) -> int:
    """The value of a cell's first mark inside the mask, or 0."""
    _, height, width = grid.regions.shape
    deep, tall, wide = grid.cell
    line, cx = divmod(cell, width)
    cz, cy = divmod(line, height)
    for z in range(cz * deep, min((cz + 1) * deep, marks.shape[0])):
        for y in range(cy * tall, min((cy + 1) * tall, marks.shape[1])):
            for x in range(cx * wide, min((cx + 1) * wide, marks.shape[2])):
                if marks[z, y, x] != 0 and (grid.mask.size == 0 or grid.mask[z, y, x]):
                    return i64(marks[z, y, x])
    return 0


@kernel
def _list_split_cells(
    grid: Grid, marks: Array, values: Array, label_of: Array, cells: Array, split: Array, sources: Array
) -> None:
    """Take the tags off, and list those cells with the label of each one's first mark. `values` ascend.

    A mark with none of them counts for the last label, which in a correction is all the others.
    """
    flat = cells.reshape(-1)
    cell = 0
    for at in range(len(split)):
        while flat[u64(cell)] >= 0:
            cell += 1
        flat[cell] = ~flat[cell]
        split[at] = cell
        mark = _first_mark(grid, marks, i64(cell))
        if mark != 0:
            found = position(values, mark)
            sources[at] = label_of[found] if values[found] == mark else len(values) - 1


@helper
def _colour_gap(a: Array, i: int, b: Array, j: int) -> np.float32:
    total = f32(0)
    for c in range(len(a)):
        total += (a[c, i] - b[c, j]) * (a[c, i] - b[c, j])
    return np.sqrt(total)


@kernel
def _grow_marks(
    grid: Grid, means: Array, state: Array, split: Array, sources: Array, step_cost: float, reach: float, cells: Array
) -> None:
    """Seeded region growing, each region on its own: `sources` has a label, or -1, for each cell in `split`.

    A cell goes to the marked cell that is closest in colour and in steps. In a PARTLY_CLAIMED region, the
    region's mean colour competes too.
    """
    depth, height, width = cells.shape
    labels = cells.reshape(-1)
    regions = grid.regions.reshape(-1)
    colours = grid.colours.reshape(len(grid.colours), -1)
    listed_at = empty(len(labels), np.uint32)
    origin = empty(len(split), np.int64)  # the marked cell that has claimed each
    steps = zeros(len(split), np.float32)
    cost = empty(len(split), np.float32)
    bits = cost.view(np.uint32)
    done = zeros(len(split), np.bool_)
    heap = empty(7 * len(split), np.int64)
    size = i64(0)
    for at in range(len(split)):
        i = origin[at] = split[at]
        region = i64(regions[i])
        listed_at[i] = at
        if sources[at] >= 0:
            cost[at] = 0
            labels[i] = sources[at]
            size = push(heap, size, bits[at], at)
        else:
            cost[at] = np.inf if state[region] == CONTESTED else reach + _colour_gap(colours, i, means, region)
    while size > 0:
        _, at, size = pop(heap, size)
        if done[at]:
            continue
        done[at] = True
        i = split[at]
        line, x = divmod(i, width)
        z, y = divmod(line, height)
        for exists, j in neighbours(i, z, y, x, depth, height, width):
            if exists and regions[j] == regions[i] and not done[listed_at[j]]:
                there = listed_at[j]
                offer = f32(_colour_gap(colours, j, colours, origin[at]) + step_cost * (steps[at] + 1))
                if offer < cost[there]:
                    cost[there] = offer
                    steps[there] = steps[at] + 1
                    origin[there] = origin[at]
                    labels[j] = labels[i]
                    size = push(heap, size, bits[there], i64(there))
