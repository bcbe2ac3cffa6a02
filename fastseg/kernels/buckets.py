"""Counting sort."""

import numpy as np

from .jit import Array, kernel


@kernel
def group_by(keys: Array, count: int) -> tuple[Array, Array]:
    """Returns (start, order), where order[start[k]:start[k + 1]] are the ascending indices of key k < count."""
    start = np.zeros(count + 2, np.uint32)
    for key in keys:
        start[key + np.uint32(2)] += np.uint32(1)
    for key in range(count):
        start[key + 2] += start[key + 1]
    order = np.empty(len(keys), np.uint32)
    for i in range(len(keys)):
        slot = keys[i] + np.uint32(1)
        order[start[slot]] = i
        start[slot] += np.uint32(1)
    return start[: count + 1], order
