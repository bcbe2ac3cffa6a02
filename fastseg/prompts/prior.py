"""Check a prior, and bring it from its own resolution to the cells."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Shape, as_int64, as_volume
from ..checks import as_numbers, check_label, check_label_count, check_pixel_map
from ..compiling.jit import empty, kernel
from ..limits import MAX_PIXELS
from ..regions.grid import Grid
from ..regions.partitions import Partition

GivenPrior = ArrayLike | Mapping[int, ArrayLike]
Prior = Array | dict[int, Array]
"""A checked one: a label image, or each label's probability."""

_ROUNDING = 1e-3  # by which a model's probabilities may pass 0 and 1


class Sketch(NamedTuple):
    """What a prior says of each region. Values are as int64, and 0 is the rest, which it leaves to no label."""

    value: Array
    share: Array  # float32, how sure it is of that
    values: list[int]  # all of its labels, in order of place
    has_rest: bool


class View(NamedTuple):
    """Where a grid starts in the image that a prior covers, and that image's size. Both are in pixels."""

    origin: Shape
    whole: Shape


def check_prior(prior: GivenPrior, shape: Shape) -> Prior:
    """A prior for an image of this `shape`. It may share memory with the one given."""
    if isinstance(prior, Mapping):
        check_label_count(len(prior), "the maps of prior")
        labels = [check_label("a label in prior", label, np.dtype(np.uint64)) for label in prior]
        return {
            label: _probabilities(f"prior[{label}]", own, shape)
            for label, own in zip(labels, prior.values(), strict=True)
        }
    image = _covering("prior", prior, shape)
    if image.dtype.kind == "f" and image.max() <= 1 + _ROUNDING:
        return {1: _probabilities("prior", image, shape)}
    if image.min() < 0:
        raise ValueError(f"prior holds {image.min()}: give labels from 0 up, or probabilities from 0 to 1, not logits")
    return check_pixel_map("prior", image, image.shape)


def _covering(name: str, value: ArrayLike, shape: Shape) -> Array:
    array = as_numbers(name, value)
    if array.ndim != len(shape) or not 0 < array.size <= MAX_PIXELS:
        raise ValueError(
            f"{name} has shape {array.shape}, but must have {len(shape)} axes like the image's pixels, and from 1 to "
            f"{MAX_PIXELS:,} values. For several maps, give a dict such as {{2: probability}}"
        )
    if array.shape == shape[::-1] != shape:
        raise ValueError(f"{name} has shape {array.shape}, which is the image's {shape} backwards: transpose it")
    return array


def _probabilities(name: str, value: ArrayLike, shape: Shape) -> Array:
    array = _covering(name, value, shape)
    if array.dtype != bool and not -_ROUNDING <= array.min() <= array.max() <= 1 + _ROUNDING:
        raise ValueError(
            f"{name} must be bool or from 0 to 1, but runs from {array.min()} to {array.max()}: "
            "divide by 255, or take the sigmoid of logits"
        )
    return array


def label_dtype(prior: Prior | None) -> np.dtype[Any]:
    """A label image's own, or else the smallest that holds the labels."""
    return prior.dtype if isinstance(prior, np.ndarray) else np.min_scalar_type(largest_label(prior))


def largest_label(prior: Prior | None) -> int:
    return int(prior.max()) if isinstance(prior, np.ndarray) else max(prior or (), default=0)


def on_cells(prior: Prior, grid: Grid, view: View | None = None) -> tuple[Array, Array]:
    """The likeliest value at the centre of each cell, as int64, and its probability."""
    view = view or View((0, 0, 0), grid.levels.shape[:3])
    if isinstance(prior, np.ndarray):
        label = largest_label(prior)
        if label == 0 or ((prior != 0) & (prior != label)).any():
            return _nearest(prior, grid, view).astype(np.int64), np.ones(grid.regions.shape, np.float32)
        prior = {label: prior != 0}  # a mask, whose outline can be smoothed
    value = np.zeros(grid.regions.shape, np.int64)
    best, total = np.zeros((2, *value.shape), np.float32)
    outputs = [own.reshape(-1, value.shape[-1]) for own in (value, best, total)]
    for label in sorted(prior):
        rows = _rows_of(prior[label], grid, view)
        _offer(rows, *_neighbours(grid, view, 2, rows.shape[1]), as_int64(label), *outputs)
    rest = 1 - total
    value *= best > rest
    return value, np.maximum(best, rest) / np.maximum(total, 1)


def _centres(grid: Grid, view: View, axis: int, extent: int) -> Array:
    """Where the cells' centres lie along an axis of a map with this `extent`, in its pixels."""
    pixels, side = grid.levels.shape[axis], grid.cell[axis]
    starts = np.arange(0, pixels, side)
    stops = np.minimum(starts + side, pixels)
    return (2 * view.origin[axis] + starts + stops) * (extent / view.whole[axis] / 2) - 0.5


def _nearest(image: Array, grid: Grid, view: View) -> Array:
    image = image.reshape(as_volume(image.shape))
    for axis, extent in enumerate(image.shape):
        image = image[(slice(None),) * axis + ((_centres(grid, view, axis, extent) + 0.5).astype(np.intp),)]
    return image


def _neighbours(grid: Grid, view: View, axis: int, extent: int) -> tuple[Array, Array, Array]:
    """A map's pixels before and after each cell's centre, and how far that lies on the way from one to the other."""
    beyond, before = np.modf(_centres(grid, view, axis, extent).clip(0, extent - 1))
    return before.astype(np.uint32), np.minimum(before + 1, extent - 1).astype(np.uint32), beyond.astype(np.float32)


def _rows_of(chance: Array, grid: Grid, view: View) -> Array:
    """A map's row at each row of cells, interpolated, as float32."""
    chance = chance.reshape(as_volume(chance.shape))
    for axis in (0, 1):
        if axis == 0 and len(chance) == len(grid.regions) == 1:
            continue
        *sides, beyond = _neighbours(grid, view, axis, chance.shape[axis])
        chance, step = (chance.take(side, axis).astype(np.float32, copy=False) for side in sides)
        step -= chance
        step *= beyond.reshape(-1, *[1] * (2 - axis))
        chance += step
    return chance.reshape(-1, chance.shape[2])


@kernel
def _offer(
    rows: Array, before: Array, after: Array, beyond: Array, label: int, value: Array, best: Array, total: Array
) -> None:
    """Interpolate a label's `rows` at the cells, and give it those where it is the likeliest so far."""
    chance = empty(len(before), np.float32)
    for row in range(len(rows)):
        given, values, bests, totals = rows[row], value[row], best[row], total[row]
        for x in range(len(chance)):
            chance[x] = given[before[x]] + (given[after[x]] - given[before[x]]) * beyond[x]
        for x in range(len(chance)):
            values[x] = label if chance[x] > bests[x] else values[x]
            bests[x] = max(bests[x], chance[x])
            totals[x] += chance[x]


def sketch_of(
    prior: Prior, ids: Array, regions: int, parts: Partition, value: Array, chance: Array, is_cut: bool
) -> Sketch:
    """From each cell's region, its part of that, its `value` and its `chance`.

    Where the regions are cut, the sketch is of their `parts`. Otherwise each takes the value of its largest.
    """
    part, count = parts
    region, part_value = np.empty((2, count), np.int64)
    cells, support = np.zeros(count, np.intp), np.zeros(count)
    _measure_parts(part.ravel(), ids.ravel(), value.ravel(), chance.ravel(), region, part_value, cells, support)
    chosen = np.flatnonzero(region < regions)
    found = dict.fromkeys(part_value[chosen].tolist())
    check_label_count(len(found.keys() - {0}), "the pixels of prior")
    if not is_cut:
        by_size = chosen[cells[chosen].argsort(kind="stable")]
        chosen = np.empty(regions, np.intp)
        chosen[region[by_size]] = by_size
        cells = np.bincount(region, cells)[region]
    listed = dict.fromkeys(map(as_int64, sorted(prior))) if isinstance(prior, dict) else {}
    values = [own for own in found | listed if own != 0]
    return Sketch(part_value[chosen], (support / cells)[chosen].astype(np.float32), values, 0 in found)


@kernel
def _measure_parts(
    part: Array, ids: Array, value: Array, chance: Array, region: Array, part_value: Array, cells: Array, support: Array
) -> None:
    for cell in range(len(part)):
        own = part[cell]
        region[own], part_value[own] = ids[cell], value[cell]
        cells[own] += 1
        support[own] += chance[cell]
