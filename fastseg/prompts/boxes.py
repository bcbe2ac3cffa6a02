"""Boxes as a source of prompts. Each keeps its label in, and hints roughly at what is object and what ground."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..checks import Box
from ..compiling.jit import empty, f32, kernel, zeros
from ..graph.geodesic import nearest_source
from ..regions.grid import Grid
from ..regions.region_graph import Graph
from ..regions.runs import collect_rows
from ..weights import Weights
from .form import Allowed, Fences, Hints, Prompts


class Cover(NamedTuple):
    """Pairs of a box and a region that it touches."""

    box: Array
    region: Array
    share: Array  # of the region's cells


def box_rows(boxes: Sequence[Box]) -> Array:
    """Rows of z, y and x starts, then stops."""
    rows = [box if len(box) == 6 else (0, box[0], box[1], 1, box[2], box[3]) for box in boxes]
    return np.array(rows, np.int64).reshape(-1, 6)


def add_boxes(
    prompts: Prompts, labels: Array, boxes: Array, grid: Grid, graph: Graph, weights: Weights | None
) -> Prompts:
    """The prompts with `boxes`, as rows of six, for some `labels`. At least one label has none.

    Without `weights` they only keep their labels in, and give no hints.
    """
    marked = prompts.marks.majority(len(graph.size))
    box, region, cells = collect_rows(
        _list_cover, grid, len(graph.size), boxes, room=len(graph.size) + 8 * len(boxes), columns=3
    ).T.copy()
    is_free = np.ones(len(prompts.values), bool)
    is_free[labels] = False
    ground = sole_ground(is_free, prompts.background)
    by_value = prompts.values.view(np.uint64)[labels].argsort(kind="stable")
    prompts = prompts._replace(
        allowed=Allowed(np.flatnonzero(~is_free), labels[box], region),
        fences=Fences(labels[by_value], boxes[by_value], spare_labels(graph, marked, is_free, ground)),
    )
    if weights is None:
        return prompts
    cover = Cover(box, region, cells / graph.size[region])
    return prompts._replace(hints=_hints(grid, graph, weights, labels, boxes, cover, marked, ground))


def sole_ground(is_free: Array, background: int) -> int:
    """The label of all that lies around the objects, which are not free, or -1 if that could be several."""
    if is_free.sum() == 1:
        return int(is_free.argmax())
    return background if background >= 0 and is_free[background] else -1


def nearest_box(boxes: Array, points: Array) -> Array:
    """For each column of z, y and x, the box that it lies deepest in or nearest to."""
    nearest, least = np.zeros(points.shape[1], np.intp), np.full(points.shape[1], np.inf)
    for index, (low, high) in enumerate(boxes.reshape(-1, 2, 3, 1)):
        offset = (np.abs(2 * points - low - high) / (high - low)).max(axis=0)
        nearest[offset < least] = index
        np.minimum(least, offset, out=least)
    return nearest


@kernel
def _list_cover(grid: Grid, regions: int, boxes: Array, rows: Array) -> int:
    """Count the pairs of a box and a region, and store as many as fit, each with its number of cells."""
    deep, tall, wide = grid.cell
    cells = zeros(regions + 1, np.int64)
    met = empty(regions + 2, np.uint32)
    count = 0
    for box in range(len(boxes)):
        z0, y0, x0, z1, y1, x1 = boxes[box]
        found = 0
        for z in range(z0 // deep, (z1 - 1) // deep + 1):
            for y in range(y0 // tall, (y1 - 1) // tall + 1):
                for region in grid.regions[z, y, x0 // wide : (x1 - 1) // wide + 1]:
                    met[found] = region
                    found += int(cells[region] == 0)
                    cells[region] += 1
        for region in met[:found]:
            if count < len(rows):
                rows[count, 0], rows[count, 1], rows[count, 2] = box, region, cells[region]
            count += int(region < regions)
            cells[region] = 0
    return count


def _hints(
    grid: Grid, graph: Graph, weights: Weights, labels: Array, boxes: Array, cover: Cover, marked: Array, ground: int
) -> Hints:
    """A box holds its object, more surely towards its centre, and has the ground around it."""
    low, high = (boxes.reshape(-1, 2, 3) / grid.cell - 0.5).astype(np.float32).transpose(1, 0, 2)
    centres, reaches = (low + high) / 2, (high - low + np.float32(graph.width)) / 2
    likely = np.full(len(marked), ground, np.int32)
    weight = np.zeros(len(marked), np.float32)
    if ground >= 0:
        _weigh_ground(graph.means, centres.ravel(), reaches.ravel(), weights.box_ground, weight)
    weight[cover.region[cover.share > 1 - weights.box_inside]] = 0

    fullest = np.zeros(len(boxes))
    np.maximum.at(fullest, cover.box, cover.share)
    inside = np.flatnonzero(cover.share >= weights.box_inside * fullest[cover.box])
    # The smaller box goes last, and so wins where two overlap.
    areas = np.bincount(cover.box, cover.share)
    inside = inside[np.argsort(-areas[cover.box[inside]], kind="stable")]
    box, region, share = (column[inside] for column in cover)
    offsets = (graph.means[:3, region].T - centres[box]) / reaches[box]
    likely[region] = labels[box]
    weight[region] = share / (1 + 2 * np.square(offsets).sum(axis=1).clip(0, 2)) ** 2
    regions = ((weight > 0) & (marked < 0)).nonzero()[0]
    return Hints(regions, likely[regions], weight[regions])


@kernel
def _weigh_ground(means: Array, centres: Array, reaches: Array, margin: float, weight: Array) -> None:
    """Up to 1 at the sides of any box, and 0 from a `margin` beyond them. Each box has three centres and reaches."""
    z, y, x = means[0], means[1], means[2]
    for at in range(0, len(centres), 3):
        cz, cy, cx = centres[at : at + 3]
        per_z, per_y, per_x = f32(1) / reaches[at], f32(1) / reaches[at + 1], f32(1) / reaches[at + 2]
        for region in range(len(weight)):
            offset = max(abs(z[region] - cz) * per_z, abs(y[region] - cy) * per_y, abs(x[region] - cx) * per_x)
            beyond = max(offset - f32(1), f32(0)) / f32(margin)
            weight[region] = max(weight[region], (f32(1) - f32(0.8) * beyond) ** 2 if beyond < 1 else f32(0))


def with_objects_found(prompts: Prompts, graph: Graph, labels: Array) -> Prompts:
    """The prompts with firm hints in place of the rough ones, from the `labels` of a method that reads those, or -1."""
    is_free = np.ones(len(prompts.values), bool)
    is_free[prompts.allowed.limited] = False
    is_hinted = ~is_free[labels] | (is_free.sum() == 1) | (prompts.draft is not None)
    is_hinted[graph.rim] |= labels[graph.rim] == prompts.background
    is_hinted[prompts.marks.region] = False
    regions = (is_hinted & (labels >= 0)).nonzero()[0]
    return prompts._replace(hints=Hints(regions, labels[regions], np.ones(len(regions), np.float32)))


def give_up_tiny_boxes(grid: Grid, graph: Graph, fences: Fences, labels: Array) -> None:
    """Take their regions from the labels whose boxes are smaller than one, and leave their objects to be traced."""
    is_tiny = (fences.box[:, 4:] - fences.box[:, 1:3] < np.multiply(grid.cell[1:], graph.width)).all(axis=1)
    if is_tiny.any():
        tiny = np.setdiff1d(fences.label[is_tiny], fences.label[~is_tiny])
        np.copyto(labels, fences.spare, where=np.isin(labels, tiny))


def spare_labels(graph: Graph, marked: Array, is_free: Array, ground: int) -> Array:
    """For each region, the `ground` or, if that is unknown, the nearest label that has no box."""
    if ground >= 0:
        return np.full(len(marked), ground, np.int32)
    nearest, _ = nearest_source(graph.links, graph.contrast + np.float32(1), np.where(is_free[marked], marked, -1))
    return np.where(nearest < 0, np.int32(is_free.argmax()), nearest)
