"""Sets of pixels, as runs that ascend and do not overlap. See `regions/runs.py` for runs and changes."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Triple, read_only
from ..checks import Box
from ..compiling.jit import empty, helper, i64, kernel, u64
from ..compiling.threads import in_bands
from ..prompts.boxes import box_rows
from ..regions.grid import Grid
from ..regions.runs import FIRST, LENGTH, OLD_VALUE, VALUE, collect_rows
from ..render.tiles import CLEAN, TILE

NO_RUNS = np.empty((0, 3), np.int64)
NO_CHANGES = np.empty((0, 4), np.int64)

_WORD = 8  # bytes


def merged(runs: Array, width: int) -> Array:
    """Runs of one value, in any order and overlapping, as a set."""
    ordered = runs.take(runs[:, FIRST].argsort(), axis=0)
    return ordered[: _merge(ordered, width)]


@kernel
def _merge(runs: Array, width: int) -> int:
    count = end = 0
    for run in range(len(runs)):
        first, stop = runs[run, FIRST], runs[run, FIRST] + runs[run, LENGTH]
        if count == 0 or first > end or (first == end and end % width == 0):
            runs[count, FIRST] = first
            count += 1
        end = max(end, stop)
        runs[count - 1, LENGTH] = end - runs[count - 1, FIRST]
    return count


def with_value(runs: Array, value: int) -> Array:
    valued = runs[:, : VALUE + 1].copy()
    valued[:, VALUE] = value
    return valued


def split_by_value(runs: Array, value: int) -> tuple[Array, Array]:
    """The runs or changes that have a value, and the others."""
    parted = np.empty_like(runs)
    count = _split_by_value(runs, value, parted)
    return parted[:count], parted[count:]


@kernel
def _split_by_value(runs: Array, value: int, parted: Array) -> int:
    count = 0
    for run in range(len(runs)):
        count += runs[run, VALUE] == value
    own, other = 0, count
    for run in range(len(runs)):
        is_own = runs[run, VALUE] == value
        for column in range(runs.shape[1]):
            parted[own if is_own else other, column] = runs[run, column]
        own, other = own + is_own, other + (not is_own)
    return count


def box_area(boxes: Sequence[Box], shape: Triple) -> Array:
    _, height, width = shape
    areas = [NO_RUNS]
    for z0, y0, x0, z1, y1, x1 in box_rows(boxes).tolist():
        lines = np.add.outer(np.arange(z0, z1) * height, np.arange(y0, y1)).ravel()
        runs = np.zeros((len(lines), 3), np.int64)
        runs[:, FIRST], runs[:, LENGTH] = lines * width + x0, x1 - x0
        areas.append(runs)
    return merged(np.concatenate(areas), width)


def whole_area(shape: Triple) -> Array:
    return box_area([(0, 0, 0, *shape)], shape)


def tile_area(grid: Grid, flags: Array) -> Array:
    """The pixels of the tiles that are not CLEAN."""
    depth, height, _ = shape = grid.levels.shape[:3]
    return collect_rows(_tile_runs, shape, grid.cell, flags, room=2 * depth * height, columns=3)


@kernel
def _tile_runs(shape: Triple, cell: Triple, flags: Array, runs: Array) -> int:
    depth, height, width = shape
    tall, wide = TILE * cell[1], TILE * cell[2]
    count = 0
    for z in range(depth):
        for ty in range(flags.shape[1]):
            row = flags[z // cell[0], ty]
            for y in range(ty * tall, min((ty + 1) * tall, height)):
                before = count
                for tx in range(len(row)):
                    if row[tx] == CLEAN:
                        continue
                    is_new = tx == 0 or row[tx - 1] == CLEAN
                    count += int(is_new)
                    if count <= len(runs):
                        line = (z * height + y) * width
                        first = line + tx * wide if is_new else runs[count - 1, FIRST]
                        runs[count - 1, FIRST], runs[count - 1, VALUE] = first, 0
                        runs[count - 1, LENGTH] = line + min((tx + 1) * wide, width) - first
                if count == before:
                    break
    return count


def differences(new: Array, old: Array, area: Array) -> Array:
    """The changes that turn the `old` volume into the `new` one, within an `area`."""
    flats = read_only(new.reshape(-1)), read_only(old.reshape(-1))
    width = old.shape[2]

    def scan(start: int, stop: int) -> Array:
        return collect_rows(_differences, *flats, area[start:stop], width, room=1024 + 8 * (stop - start), columns=4)

    bands = in_bands(scan, count=len(area), pixels=len(area) * width // 4)
    return bands[0] if len(bands) == 1 else np.concatenate(bands)


@kernel
def _differences(new: Array, old: Array, area: Array, width: int, changes: Array) -> int:
    """Count the changes, and store as many as fit."""
    words = empty(width // _WORD + 1, np.uint64)
    is_last = words.view(np.uint8)  # whether a pixel ends a run of either
    count = 0
    for run in range(len(area)):
        first, length = area[run, FIRST], area[run, LENGTH]
        ours, theirs = new[first : first + length], old[first : first + length]
        ours_next, theirs_next = ours[1:], theirs[1:]
        words[(length - 1) // _WORD] = 0
        for x in range(length - 1):
            is_last[x] = (ours[x] != ours_next[x]) | (theirs[x] != theirs_next[x])
        is_last[length - 1] = 1
        start = 0
        for word in range((length - 1) // _WORD + 1):
            for x in range(word * _WORD, (word + 1) * _WORD if words[word] else 0):
                if not is_last[u64(x)]:
                    continue
                if ours[x] != theirs[x]:
                    if count < len(changes):
                        changes[count, FIRST], changes[count, LENGTH] = first + start, x + 1 - start
                        changes[count, VALUE], changes[count, OLD_VALUE] = i64(ours[x]), i64(theirs[x])
                    count += 1
                start = x + 1
    return count


def parts_where(runs: Array, layer: Array, wanted: bool) -> Array:
    """The parts of some runs or changes on which a boolean `layer` is as `wanted`."""
    flat = read_only(layer.reshape(-1).view(np.uint8))
    return collect_rows(_parts_where, runs, flat, int(wanted), room=64 + 2 * len(runs), columns=runs.shape[1])


@kernel
def _parts_where(runs: Array, layer: Array, wanted: int, parts: Array) -> int:
    count = 0
    for run in range(len(runs)):
        own = layer[runs[run, FIRST] : runs[run, FIRST] + runs[run, LENGTH]]
        matches = 0
        for x in range(len(own)):
            matches += own[x] == wanted
        end = 0
        while matches:
            start = end
            while own[start] != wanted:
                start += 1
            end = start + matches if matches == len(own) - start else start
            while end < len(own) and own[end] == wanted:
                end += 1
            matches -= end - start
            if count < len(parts):
                for column in range(VALUE, runs.shape[1]):
                    parts[count, column] = runs[run, column]
                parts[count, FIRST], parts[count, LENGTH] = runs[run, FIRST] + start, end - start
            count += 1
    return count


@kernel
def flag_regions(grid: Grid, runs: Array, flags: Array) -> None:
    """Flag the regions under some runs or changes. The last flag is for outside the mask."""
    _, height, width, _ = grid.levels.shape
    deep, tall, wide = grid.cell
    for run in range(len(runs)):
        line, left = divmod(runs[run, FIRST], width)
        row = grid.regions[line // height // deep, line % height // tall]
        for region in row[left // wide : (left + runs[run, LENGTH] - 1) // wide + 1]:
            flags[region] = True


@helper
def _is_same(ours: Array, at: int, theirs: Array, other: int) -> bool:
    is_same = True
    for column in range(ours.shape[1]):
        is_same &= ours[at, column] == theirs[other, column]
    return is_same


@helper
def _widen(corners: Array, shape: Triple, first: int, length: int) -> None:
    line, x = divmod(first, shape[2])
    z, y = divmod(line, shape[1])
    corners[0], corners[1], corners[2] = min(corners[0], z), min(corners[1], y), min(corners[2], x)
    corners[3], corners[4], corners[5] = max(corners[3], z + 1), max(corners[4], y + 1), max(corners[5], x + length)


@kernel
def widen_to_unshared(ours: Array, theirs: Array, shape: Triple, corners: Array) -> None:
    """Widen a box of three starts and three stops, until it holds every run that two lists do not share."""
    at = other = 0
    while at < len(ours) or other < len(theirs):
        if at < len(ours) and other < len(theirs) and _is_same(ours, at, theirs, other):
            at += 1
            other += 1
        elif other == len(theirs) or (at < len(ours) and ours[at, FIRST] <= theirs[other, FIRST]):
            _widen(corners, shape, ours[at, FIRST], ours[at, LENGTH])
            at += 1
        else:
            _widen(corners, shape, theirs[other, FIRST], theirs[other, LENGTH])
            other += 1
