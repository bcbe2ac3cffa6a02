"""Paint the cells' labels back to pixels. Each kernel takes some rows of tiles, and paints the flagged ones."""

from ..arrays import Array
from ..compiling.jit import empty, helper, kernel, u32, u64
from ..graph.buckets import position
from ..regions.grid import Grid, find_box, in_box
from .tiles import CLEAN, MIXED, TILE


@helper
def _fill_row_of_tiles(
    grid: Grid, cells: Array, values: Array, flags: Array, cz: int, top: int, marks: Array, out: Array, line: Array
) -> None:
    depth, height, width = out.shape
    deep, tall, wide = grid.cell
    end = 0
    while end < len(flags):
        first = end
        while end < len(flags) and flags[end] != CLEAN:
            end += 1
        left, right = first * TILE * wide, min(end * TILE * wide, width)
        for cy in range(top, min(top + TILE, cells.shape[1]) if end > first else 0):
            labels = cells[cz, cy]
            for tx in range(first, end):
                if cy == top or flags[tx] == MIXED:  # a plain tile's part of the line stays as it is
                    own, part = labels[tx * TILE : (tx + 1) * TILE], line[tx * TILE * wide :]
                    for dx in range(wide):
                        for cx in range(len(own)):
                            part[u64(cx * wide + dx)] = u64(values[u32(own[cx])])
            for z in range(cz * deep, min((cz + 1) * deep, depth)):
                for y in range(cy * tall, min((cy + 1) * tall, height)):
                    source, drawn, target = line[left:right], marks[z, y, left:], out[z, y, left:]
                    for x in range(len(source)):
                        label, mark = source[x], drawn[x]
                        target[x] = mark if mark != 0 else label
                    if grid.mask.size > 0:
                        inside = grid.mask[z, y, left:]
                        for x in range(len(source)):
                            target[x] *= inside[x]
        end += 1


@kernel
def paint(
    grid: Grid, cells: Array, values: Array, flags: Array, marks: Array, out: Array, start: int, stop: int
) -> None:
    """Give each pixel its mark, or else the value of its cell's label, or 0 outside the mask."""
    line = empty(cells.shape[2] * grid.cell[2], out.dtype)
    for row in range(start, stop):
        cz, ty = divmod(row, flags.shape[1])
        _fill_row_of_tiles(grid, cells, values, flags[cz, ty], cz, ty * TILE, marks, out, line)


@kernel
def confine(
    grid: Grid, boxed: Array, boxes: Array, spare: Array, flags: Array, marks: Array, out: Array, start: int, stop: int
) -> None:
    """Give unmarked pixels that lie outside their label's boxes the `spare` value of their region.

    `boxed` holds each box's value, ascending.
    """
    depth, height, width = out.shape
    deep, tall, wide = grid.cell
    value = u64(0)  # the latest label seen, whose boxes are looked up only when it changes
    first = latest = 0
    has_box = False
    for row in range(start, stop):
        cz, ty = divmod(row, flags.shape[1])
        for tx in range(flags.shape[2]):
            if flags[cz, ty, tx] == CLEAN:
                continue
            for z in range(cz * deep, min((cz + 1) * deep, depth)):
                for y in range(ty * TILE * tall, min((ty + 1) * TILE * tall, height)):
                    for x in range(tx * TILE * wide, min((tx + 1) * TILE * wide, width)):
                        if out[z, y, u64(x)] != value:
                            value = u64(out[z, y, x])
                            first = position(boxed, value)
                            has_box = boxed[first] == value
                        if not has_box or (boxed[latest] == value and in_box(boxes, latest, z, y, x)):
                            continue
                        found = find_box(boxed, boxes, first, z, y, x)
                        latest = max(found, 0)
                        if found < 0 and marks[z, y, x] == 0:
                            out[z, y, x] = u64(spare[grid.regions[cz, y // tall, x // wide]])
