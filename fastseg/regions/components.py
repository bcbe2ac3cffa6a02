"""Connected regions from a map of values."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, f32, full, helper, i64, kernel, u32, u64
from ..graph.union_find import number_sets, singletons, union

BEYOND_ANY_STEP = 2e4


class Pieces(NamedTuple):
    """Face-connected pieces, as runs along the rows. Both are numbered in raster order."""

    runs: Array  # each cell's run
    starts: Array  # the flat index at which each run starts, and then the end
    piece: Array  # of each run
    number: int  # of pieces

    def sizes(self) -> Array:
        """The cells in each piece."""
        sizes = np.zeros(self.number, np.uint32)
        _add_lengths(self.starts, self.piece, sizes)
        return sizes

    def sample(self, values: Array) -> Array:
        """Each piece's value in a map of the cells, which has one value in each."""
        sampled = np.empty(self.number, values.dtype)
        sampled[self.piece] = values.reshape(-1)[self.starts[:-1]]
        return sampled

    def count_inside(self, inside: Array | None) -> int:
        """How many pieces lie inside a mask, if there is one."""
        return self.number if inside is None else int(np.count_nonzero(self.sample(inside)))

    def into_partition(self) -> tuple[Array, int]:
        """Each cell's piece, written over `runs`, and the number of pieces."""
        _look_up(self.runs.reshape(-1), self.piece)
        return self.runs, self.number


def connect_runs(values: Array) -> Pieces:
    """Find the pieces of equal value."""
    runs = np.empty(values.shape, np.uint32)
    starts = np.empty(values.size + 1, np.uint32)
    count = _number_runs(values, runs, starts)
    piece = np.empty(count, np.uint32)
    return Pieces(runs, starts[: count + 1], piece, _join_runs(values, runs, piece))


def absorb_fragments(
    pieces: Pieces, is_fragment: Array, colours: Array, inside: Array | None, wall: float = BEYOND_ANY_STEP
) -> Pieces:
    """Merge each fragment into the neighbour that it meets with the least contrast. This uses up `pieces`.

    No merge crosses a `wall` of contrast, or the edge of the mask `inside`. Another fragment counts as half a wall
    more, since the pair may still be too small.
    """
    flat_mask = np.empty(0, bool) if inside is None else inside.reshape(-1)
    left = _absorb_fragments(pieces.runs, pieces.starts, pieces.piece, is_fragment, colours, flat_mask, wall)
    return Pieces(pieces.runs, pieces.starts, pieces.piece, left)


@helper
def _number_row(line: Array, first: int, count: np.uint64, own: Array, starts: Array) -> np.uint64:
    latest = line[0]
    starts[count] = first
    for x in range(len(line)):
        value = line[x]
        starts[count + u64(1)] = first + x
        count += u64(value != latest)
        own[x] = count
        latest = value
    return count + u64(1)


@kernel
def _number_runs(values: Array, runs: Array, starts: Array) -> int:
    depth, height, width = values.shape
    count = u64(0)
    for z in range(depth):
        for y in range(height):
            count = _number_row(values[z, y], (z * height + y) * width, count, runs[z, y], starts)
    starts[count] = values.size
    return i64(count)


@helper
def _join_rows(line: Array, own: Array, other: Array, theirs: Array, begins: Array, at: Array, parent: Array) -> None:
    # Listing where two equal runs begin to overlap needs no branch, and those would mispredict.
    here, there = line[1:], other[1:]
    begins[0] = line[0] == other[0]
    for x in range(len(here)):
        begins[x + 1] = (here[x] == there[x]) & ((here[x] != line[x]) | (there[x] != other[x]))
    count = u64(0)
    for x in range(len(line)):
        at[count] = x
        count += u64(begins[x])
    for x in at[:count]:
        union(parent, own[x], theirs[x])


@kernel
def _join_runs(values: Array, runs: Array, parent: Array) -> int:
    depth, height, width = values.shape
    for run in range(len(parent)):
        parent[run] = run
    begins = empty(width, np.uint32)
    at = empty(width + 1, np.uint32)
    for z in range(depth):
        for y in range(height):
            for oz, oy in ((z, y - 1), (z - 1, y)):
                if oz >= 0 and oy >= 0:
                    _join_rows(values[z, y], runs[z, y], values[oz, oy], runs[oz, oy], begins, at, parent)
    return number_sets(parent)


@kernel
def _add_lengths(starts: Array, piece: Array, sizes: Array) -> None:
    for run in range(len(piece)):
        sizes[piece[run]] += starts[run + 1] - starts[run]


@kernel
def _look_up(indices: Array, table: Array) -> None:
    for i in range(len(indices)):
        indices[i] = table[indices[i]]


@kernel
def _absorb_fragments(
    runs: Array, starts: Array, piece: Array, is_fragment: Array, colours: Array, inside: Array, wall: float
) -> int:
    depth, height, width = runs.shape
    flat = runs.reshape(-1)
    samples = colours.reshape(len(colours), -1)
    host = singletons(len(is_fragment))
    host_cost = full(len(is_fragment), wall, np.float32)
    for run in range(len(piece)):
        own = piece[run]
        if not is_fragment[own]:
            continue
        first, stop = i64(starts[run]), i64(starts[run + 1])
        line, x = divmod(first, width)
        z, y = divmod(line, height)
        best, lowest = host[own], host_cost[own]
        # The cells of the run that face each way, and the step that way.
        for begin, end, step in (
            (first, first + (x > 0), -1),
            (stop - (x + stop - first < width), stop, 1),
            (first, stop * (y > 0), -width),
            (first, stop * (y < height - 1), width),
            (first, stop * (z > 0), -width * height),
            (first, stop * (z < depth - 1), width * height),
        ):
            for at in range(begin, end):
                i, j = u64(at), u64(at + step)
                if len(inside) == 0 or inside[i] == inside[j]:
                    other = piece[flat[j]]
                    cost = f32(wall / 2) * f32(is_fragment[other])
                    for c in range(len(samples)):
                        cost += abs(samples[c, i] - samples[c, j])
                    best, lowest = (other, cost) if (other != own) & (cost < lowest) else (best, lowest)
        host[own] = best
        host_cost[own] = lowest
    parent = singletons(len(host))
    for fragment in range(len(host)):
        union(parent, u32(fragment), host[fragment])
    left = number_sets(parent)
    _look_up(piece, parent)
    return left
