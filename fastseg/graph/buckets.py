"""Counting sort, selection, and search in what is sorted."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import builder, empty, helper, kernel, u32, zeros


@kernel
def sort_into_groups(keys: Array, start: Array, order: Array) -> None:
    """Make order[start[k]:start[k + 1]] the ascending indices of key k, in O(n).

    `start` comes in as uint32 zeros, two more than there are kinds of key.
    """
    for key in keys:
        start[key + u32(2)] += u32(1)
    for key in range(len(start) - 2):
        start[key + 2] += start[key + 1]
    for i in range(len(keys)):
        slot = keys[i] + u32(1)
        order[start[slot]] = i
        start[slot] += u32(1)


@builder
def group_by(keys: Array, count: int) -> tuple[Array, Array]:
    """The `start` and `order` of `sort_into_groups`, for keys below `count`."""
    start = zeros(count + 2, np.uint32)
    order = empty(len(keys), np.uint32)
    sort_into_groups(keys, start, order)
    return start, order


@helper
def position(ascending: Array, value: int) -> int:
    """Where `value` is, or else a neighbouring index. It compiles much faster than `np.searchsorted`."""
    low = 0
    high = len(ascending) - 1
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low


@builder
def nth_least(values: Array, n: int) -> np.float32:
    """Of numbers from 0 up, which order as their bits do. Those are settled one by one, by counts that vectorise."""
    bits = values.view(np.int32)
    found = np.int32(0)
    for bit in range(30, -1, -1):
        trial = np.int32(found | (1 << bit))
        below = np.int32(0)
        for i in range(len(bits)):
            below += np.int32(bits[i] < trial)
        found = trial if below <= n else found
    return np.int32(found).view(np.float32)
