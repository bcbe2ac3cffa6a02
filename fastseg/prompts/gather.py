"""Bring the sources of prompts together."""

import numpy as np

from ..arrays import Array, as_int64
from ..checks import BoxMap, check_label_count
from ..regions.colour import to_colours
from ..regions.grid import Grid
from ..regions.region_graph import Graph
from ..weights import Weights
from .boxes import add_boxes
from .form import NO_HINTS, Marks, Prompts
from .tally import COUNT, LABEL, POSITION, REGION


def gather_prompts(
    grid: Grid,
    graph: Graph,
    weights: Weights,
    table: Array,
    scribbles: Array,
    boxes: BoxMap,
    background: int | None,
) -> Prompts:
    """The prompts from `scribbles`, whose `table` is from `tally`, and from `boxes`."""
    marked = table[:, LABEL].tolist()
    boxed = sorted(boxes, key=lambda value: (boxes[value], value))
    number = _number_labels([*marked, *map(as_int64, boxed)])
    ground = None if background is None else number.get(as_int64(background))
    if _rest_is_zero(len(number), len(boxed), background is not None, ground is not None):
        ground = number[0] = len(number)

    marks = _marks(table, np.array([number[value] for value in marked], np.int32), scribbles, grid.lab)
    prompts = Prompts(np.array(list(number), np.int64), -1 if ground is None else ground, marks, NO_HINTS, {}, None)
    if boxes and len(graph.size):
        numbered = {number[as_int64(value)]: boxes[value] for value in boxed}
        prompts = add_boxes(prompts, numbered, grid, graph, weights)
    return prompts


def _number_labels(values: list[int]) -> dict[int, int]:
    """Each value's number, in order of appearance."""
    distinct = dict.fromkeys(values)
    check_label_count(len(distinct))
    return {value: number for number, value in enumerate(distinct)}


def _rest_is_zero(labels: int, boxed: int, background_is_named: bool, background_is_there: bool) -> bool:
    """Whether every label is an object, so that none can take what they leave."""
    if boxed == labels:
        return True
    return not background_is_there if background_is_named else labels == 1


def _marks(table: Array, labels: Array, scribbles: Array, lab: bool) -> Marks:
    pixels = table[:, COUNT]
    means = (table[:, POSITION:].T / pixels).astype(np.float32, order="C")
    to_colours(means[3:], lab, 0, len(table))
    return Marks(table[:, REGION].copy(), labels, pixels.astype(np.float32), means, scribbles)
