"""Partitions of the cells into regions: those that need no search, and what is done to all of them."""

import numpy as np

from ..arrays import Array
from .cells import Cells
from .components import connect_runs

Partition = tuple[Array, int]
"""A uint32 map of the cells, and the number of regions in it."""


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
    # Sorting one pair for each run is far quicker than sorting them all.
    shape, ids, values = ids.shape, ids.reshape(-1), values.reshape(-1)
    starts = np.flatnonzero(np.concatenate(([True], (ids[1:] != ids[:-1]) | (values[1:] != values[:-1]))))
    distinct, kind = np.unique(values[starts], return_inverse=True)
    _, first, ranks = np.unique(ids[starts] * np.int64(len(distinct)) + kind, return_index=True, return_inverse=True)
    by_appearance = first.argsort().argsort().astype(np.uint32)
    return by_appearance[ranks].repeat(np.diff(starts, append=len(ids))).reshape(shape), len(first)


def drop_outside(partition: Partition, inside: Array | None) -> Partition:
    """Keep only the regions inside the mask. Cells outside it get the new count as their number."""
    ids, count = partition
    if inside is None:
        return partition
    kept = np.zeros(count, bool)
    kept[ids[inside]] = True
    count = int(kept.sum())
    return np.where(kept, kept.cumsum() - 1, count).astype(np.uint32)[ids], count
