"""Label images as runs: int64 rows of (first flat index, length, value), each within one row of the image."""

import numpy as np

from .jit import Array, helper, kernel

_CHUNK = 128  # pixels tested at once for being all unmarked


@helper
def with_room(rows: Array, used: int) -> Array:
    """`rows`, or a copy twice as long with zeros below, so that rows[used] exists."""
    if used < len(rows):
        return rows
    grown = np.zeros((2 * len(rows), rows.shape[1]), np.int64)
    source, target = rows.reshape(-1), grown.reshape(-1)
    for i in range(len(source)):
        target[i] = source[i]
    return grown


@kernel
def find_runs(flat: Array, width: int, start: int, stop: int) -> Array:
    """The runs of non-zero values in image rows start:stop."""
    runs, count = np.zeros((1024, 3), np.int64), 0
    at, end = start * width, stop * width
    while at < end:
        chunk, marked = flat[at : min(at + _CHUNK, end)], False
        for i in range(len(chunk)):
            marked |= chunk[i] != 0
        chunk_end = at + len(chunk)
        while marked and at < chunk_end:
            first, value = at, flat[np.uint64(at)]
            at += 1
            if value != 0:
                row_end = (first // width + 1) * width
                while at < row_end and flat[np.uint64(at)] == value:
                    at += 1
                runs = with_room(runs, count)
                runs[count, 0], runs[count, 1], runs[count, 2] = first, at - first, value
                count += 1
        at = max(at, chunk_end)
    return runs[:count]


@kernel
def write_runs(flat: Array, runs: Array) -> Array:
    """Write runs, and return what changed as rows of (first, length, new value, old value)."""
    changes, count = np.zeros((64, 4), np.int64), 0
    for run in range(len(runs)):
        at, end, new = runs[run, 0], runs[run, 0] + runs[run, 1], runs[run, 2]
        while at < end:
            first, old = at, flat[at]
            while at < end and flat[at] == old:
                flat[at] = new
                at += 1
            if flat[first] != old:
                changes = with_room(changes, count)
                changes[count, 0], changes[count, 1] = first, at - first
                changes[count, 2], changes[count, 3] = new, old
                count += 1
    return changes[:count]
