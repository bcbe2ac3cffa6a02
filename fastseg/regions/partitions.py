"""Partitions of the cells into regions: those that need no search, and what is done to all of them."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import i64, kernel, u64
from .cells import Cells
from .components import connect_runs

Partition = tuple[Array, int]
"""A uint32 map of the cells, and the number of regions in it."""

_PRIME, _PER_ID, _PER_VALUE = 2**31 - 1, 1_327_217_885, 889_516_851  # of a hash, whose sum then fits 64 bits


def single_cells(cells: Cells) -> Partition:
    """Every cell on its own."""
    count = cells.colours[0].size
    return np.arange(count, dtype=np.uint32).reshape(cells.colours.shape[1:]), count


def given(cells: Cells, values: Array) -> Partition:
    """The caller's own regions, which need not be connected, cut apart only between islands of the mask."""
    shape = cells.colours.shape[1:]
    island = np.zeros(shape, np.uint32) if cells.inside is None else connect_runs(cells.inside).into_partition()[0]
    return overlay(island, values.reshape(shape))


def overlay(ids: Array, values: Array) -> Partition:
    """A region for each pair of an id and a value that occurs, numbered in order of appearance."""
    shape, ids, values = ids.shape, ids.reshape(-1), values.reshape(-1)
    starts = np.flatnonzero(np.concatenate(([True], (ids[1:] != ids[:-1]) | (values[1:] != values[:-1]), [True])))
    firsts = starts[:-1]
    table = np.full(2 << len(firsts).bit_length(), -1, np.int32)
    parts = np.empty(len(ids), np.uint32)
    count = _number_pairs(starts, ids.take(firsts), values.take(firsts).astype(np.int64), table, parts)
    return parts.reshape(shape), count


@kernel
def _number_pairs(starts: Array, ids: Array, values: Array, table: Array, parts: Array) -> int:
    """Number the runs by their id and value. The hash `table` gets each pair's first run, and has a size of 2ⁿ."""
    count, last = 0, len(table) - 1
    for run in range(len(ids)):
        slot = (i64(ids[run]) * _PER_ID + values[run] % _PRIME * _PER_VALUE) % _PRIME & last
        while table[slot] >= 0 and (ids[table[slot]] != ids[run] or values[table[slot]] != values[run]):
            slot = (slot + 1) & last
        number = count if table[slot] < 0 else i64(parts[starts[table[slot]]])
        if table[slot] < 0:
            table[slot] = run
            count += 1
        for cell in range(u64(starts[run]), u64(starts[run + 1])):
            parts[cell] = number
    return count


def drop_outside(partition: Partition, inside: Array | None) -> Partition:
    """Keep only the regions inside the mask. Cells outside it get the new count as their number."""
    ids, count = partition
    if inside is None:
        return partition
    kept = np.zeros(count, bool)
    kept[ids[inside]] = True
    count = int(kept.sum())
    return np.where(kept, kept.cumsum() - 1, count).astype(np.uint32)[ids], count
