"""Label images as runs: int64 rows of (first flat index, length, value), each within one row of the image.

Changes are runs with a fourth column, the value that was there before.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Array, read_only
from ..compiling.jit import helper, kernel, u64
from ..compiling.threads import in_bands

FIRST, LENGTH, VALUE, OLD_VALUE = range(4)

_SHORT, _BLOCK = 16, 64  # pixels


def collect_rows(fill: Callable[..., int], *arguments: Any, room: int, columns: int) -> Array:
    """The rows from `fill(*arguments, rows)`, which returns their number or, if they do not fit, a larger one."""
    while True:
        rows = np.empty((room, columns), np.int64)
        count = fill(*arguments, rows)
        if count <= room:
            return rows[:count]
        room = count


def marked_runs(marks: Array) -> Array:
    """The runs of non-zero values in a volume."""
    depth, height, width = marks.shape
    flat = read_only(marks.reshape(-1))
    words = flat[: flat.nbytes // 8 * 8 // flat.itemsize].view(np.uint64)

    def scan(start: int, stop: int) -> Array:
        room = 4096 + (stop - start) * width // 256
        return collect_rows(_find_runs, flat, words, width, start * width, stop * width, room=room, columns=3)

    bands = in_bands(scan, count=depth * height, pixels=flat.nbytes // 8)
    return bands[0] if len(bands) == 1 else np.concatenate(bands)


def gaps_between(runs: Array, size: int) -> Array:
    """The first index and the length of each stretch that some runs leave of `size` pixels. It may span rows."""
    firsts = np.append(0, runs[:, FIRST] + runs[:, LENGTH])
    lengths = np.append(runs[:, FIRST], size) - firsts
    return np.column_stack((firsts, lengths)).compress(lengths > 0, axis=0)


def changes_by(flat: Array, runs: Array) -> Array:
    """What writing `runs`, which do not overlap, would change."""
    return collect_rows(_list_changes, flat, runs, room=64 + 4 * len(runs), columns=4)


def reversal(changes: Array) -> Array:
    """The changes that take back others, which do not overlap."""
    return changes.take((FIRST, LENGTH, OLD_VALUE, VALUE), axis=1)


@helper
def _fill(flat: Array, first: int, length: int, value: int) -> None:
    target = flat[first : first + length]
    code = u64(value)
    for i in range(len(target)):
        target[i] = code


@kernel
def write_runs(flat: Array, runs: Array) -> None:
    for run in range(len(runs)):
        _fill(flat, runs[run, FIRST], runs[run, LENGTH], runs[run, VALUE])


@helper
def _end_of_run(flat: Array, at: int, stop: int) -> int:
    """Where the value before `at` first gives way. A run that proves long is followed in blocks, which vectorises."""
    value, patience = flat[u64(at - 1)], at + _SHORT
    while at < stop and flat[u64(at)] == value:
        at += 1
        while at >= patience and at + _BLOCK <= stop:
            block, differs = flat[at : at + _BLOCK], False
            for i in range(_BLOCK):
                differs |= block[i] != value
            at, patience = (at, stop) if differs else (at + _BLOCK, patience)
    return at


@helper
def _are_blank(words: Array, at: np.uint64) -> bool:
    """Four in a row."""
    return bool((words[at] | words[at + u64(1)] | words[at + u64(2)] | words[at + u64(3)]) == 0)


@kernel
def _find_runs(flat: Array, words: Array, width: int, at: int, end: int, runs: Array) -> int:
    """Count the runs in flat[at:end], and store as many as fit. `words` is `flat`, eight bytes at a time."""
    count = 0
    per_word = 8 // flat.itemsize
    last_word = min(end // per_word, len(words))
    while at < end:
        word = at // per_word
        while word + 4 <= last_word and _are_blank(words, u64(word)):
            word += 4
        while word < last_word and words[u64(word)] == 0:
            word += 1
        at = max(at, word * per_word)
        while at < min((word + 1) * per_word, end):
            first = at
            value = flat[u64(at)]
            at += 1
            if value != 0:
                row_end = (first // width + 1) * width
                at = _end_of_run(flat, at, row_end)
                if count < len(runs):
                    runs[count, FIRST] = first
                    runs[count, LENGTH] = at - first
                    runs[count, VALUE] = np.int64(value)
                count += 1
    return count


@kernel
def _list_changes(flat: Array, runs: Array, changes: Array) -> int:
    """Count the changes, and store as many as fit."""
    count = 0
    for run in range(len(runs)):
        at = runs[run, FIRST]
        end = at + runs[run, LENGTH]
        while at < end:
            first = at
            old = flat[u64(at)]
            while at < end and flat[u64(at)] == old:
                at += 1
            if np.int64(old) != runs[run, VALUE]:
                if count < len(changes):
                    changes[count, FIRST], changes[count, LENGTH] = first, at - first
                    changes[count, VALUE], changes[count, OLD_VALUE] = runs[run, VALUE], np.int64(old)
                count += 1
    return count
