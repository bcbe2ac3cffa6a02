"""Boxes as a source of prompts. Each keeps its label in, and hints roughly at what is object and what ground."""

import numpy as np

from ..arrays import Array, as_volume
from ..checks import BoxMap
from ..graph.geodesic import nearest_source
from ..regions.grid import Grid
from ..regions.region_graph import Graph
from ..weights import Weights
from .form import Fences, Hints, Prompts


def add_boxes(prompts: Prompts, boxes: BoxMap, grid: Grid, graph: Graph, weights: Weights) -> Prompts:
    """The prompts with a box for some of their labels. At least one label has none."""
    boxes = {label: _in_volume(box) for label, box in boxes.items()}
    marked = prompts.marks.majority(len(graph.size))
    cover = {label: _cover(grid, graph, box) for label, box in boxes.items()}
    is_free = np.array([label not in boxes for label in range(len(prompts.values))])
    by_value = sorted(boxes, key=prompts.values.view(np.uint64).__getitem__)
    return prompts._replace(
        hints=_hints(grid, graph, weights, boxes, cover, marked, _ground(is_free, prompts.background)),
        allowed={label: share > 0 for label, share in cover.items()},
        fences=Fences(
            label=np.array(by_value),
            box=np.array([boxes[label] for label in by_value], np.int64),
            spare=_spare_labels(graph, marked, is_free, prompts.background),
        ),
    )


def _in_volume(box: tuple[int, ...]) -> tuple[int, ...]:
    return box if len(box) == 6 else (0, *box[:2], *as_volume(box[2:]))


def _cover(grid: Grid, graph: Graph, box: tuple[int, ...]) -> Array:
    """The share of each region's cells that a box touches."""
    window = tuple(slice(box[a] // side, -(-box[a + 3] // side)) for a, side in enumerate(grid.cell))
    regions = len(graph.size)
    return np.bincount(grid.regions[window].reshape(-1), minlength=regions + 1)[:regions] / graph.size


def _ground(is_free: Array, background: int) -> int:
    """The label of all that lies around the boxes, or -1 if that could be several."""
    if is_free.sum() == 1:
        return int(is_free.argmax())
    return background if background >= 0 and is_free[background] else -1


def _hints(
    grid: Grid, graph: Graph, weights: Weights, boxes: BoxMap, cover: dict[int, Array], marked: Array, ground: int
) -> Hints:
    """A box holds its object, more surely towards its centre, and has the ground around it."""
    likely = np.full(len(marked), ground, np.int32)
    weight = np.zeros(len(marked), np.float32)
    offsets = {label: _offsets(grid, graph, box) for label, box in boxes.items()}
    for offset in offsets.values() if ground >= 0 else ():
        beyond = (offset.max(axis=0) - 1) / weights.box_ground
        np.maximum(weight, np.where(beyond < 1, (1 - 0.8 * beyond.clip(0)) ** 2, 0), out=weight)
    weight[np.any([share > 1 - weights.box_inside for share in cover.values()], axis=0)] = 0
    # The smaller box goes last, and so wins where two overlap.
    for label in sorted(cover, key=lambda label: -cover[label].sum()):
        share = cover[label]
        inside = ((share > 0) & (share >= weights.box_inside * share.max())).nonzero()[0]
        likely[inside] = label
        weight[inside] = share[inside] / (1 + 2 * np.square(offsets[label][:, inside]).sum(axis=0).clip(0, 2)) ** 2
    regions = ((weight > 0) & (marked < 0)).nonzero()[0]
    return Hints(regions, likely[regions], weight[regions])


def _offsets(grid: Grid, graph: Graph, box: tuple[int, ...]) -> Array:
    """Along each axis, how far each region lies from the centre of a box. Its sides, and a region more, are at 1."""
    low, high = np.array(box, np.float32).reshape(2, 3, 1) / np.array(grid.cell, np.float32)[:, None] - 0.5
    return np.abs(2 * graph.means[:3] - low - high) / (high - low + np.float32(graph.width))


def with_objects_found(prompts: Prompts, graph: Graph, labels: Array) -> Prompts:
    """The prompts with firm hints in place of the rough ones, from the `labels` of a method that reads boxes."""
    is_free = np.array([label not in prompts.allowed for label in range(len(prompts.values))])
    is_hinted = ~is_free[labels] | (is_free.sum() == 1)
    is_hinted[graph.rim] |= labels[graph.rim] == prompts.background
    is_hinted[prompts.marks.region] = False
    regions = is_hinted.nonzero()[0]
    return prompts._replace(hints=Hints(regions, labels[regions], np.ones(len(regions), np.float32)))


def give_up_tiny_boxes(grid: Grid, graph: Graph, fences: Fences, labels: Array) -> None:
    """Take their regions from the labels whose boxes are smaller than one, and leave their objects to be traced."""
    is_tiny = (fences.box[:, 4:] - fences.box[:, 1:3] < np.multiply(grid.cell[1:], graph.width)).all(axis=1)
    if is_tiny.any():
        np.copyto(labels, fences.spare, where=np.isin(labels, fences.label[is_tiny]))


def _spare_labels(graph: Graph, marked: Array, is_free: Array, background: int) -> Array:
    """For each region, the background or, if that is unknown or boxed, the nearest label that has no box."""
    if background >= 0 and is_free[background]:
        return np.full(len(marked), background, np.int32)
    nearest, _ = nearest_source(graph.links, graph.contrast + np.float32(1), np.where(is_free[marked], marked, -1))
    return np.where(nearest < 0, np.int32(is_free.argmax()), nearest)
