"""Bring marks and boxes together."""

import numpy as np

from ..arrays import Array, as_int64
from ..checks import Box, BoxMap
from ..compiling.jit import kernel
from ..regions.colour import to_colours
from ..regions.grid import Grid
from ..regions.region_graph import Graph
from ..weights import Weights
from .boxes import add_boxes, box_rows, nearest_box
from .form import Marks, Prompts
from .roster import Roster
from .tally import COUNT, LABEL, POSITION, REGION


def gather_prompts(
    grid: Grid, graph: Graph, weights: Weights | None, roster: Roster, table: Array, scribbles: Array, boxes: BoxMap
) -> Prompts:
    """The prompts from `scribbles`, whose `table` is from `tally`, and from `boxes`.

    With `weights`, each box hints at an object of its own, so a label with several becomes as many of one value.
    """
    values = roster.values.copy()
    number = {value: label for label, value in enumerate(values)}
    marks = marks_of(grid, table, np.array([number[value] for value in table[:, LABEL].tolist()], np.int32), scribbles)
    boxed = sorted(boxes, key=lambda value: number[as_int64(value)])
    labels: list[int] = []
    corners: list[Box] = []
    for value in boxed:
        drawn = sorted(set(boxes[value]))
        own = [number[as_int64(value)]] * len(drawn)
        if weights is not None and len(own) > 1:
            own[1:] = range(len(values), len(values) + len(own) - 1)
            values += [as_int64(value)] * (len(own) - 1)
            _share_out_marks(grid, marks, own, box_rows(drawn))
        labels += own
        corners += drawn
    if roster.background == 0:
        number[0] = len(values)
        values.append(0)

    prompts = Prompts(np.array(values, np.int64), -1 if roster.background is None else number[roster.background], marks)
    if not boxed or len(graph.size) == 0:
        return prompts
    return add_boxes(prompts, np.array(labels, np.int32), box_rows(corners), grid, graph, weights)


def marks_of(grid: Grid, table: Array, labels: Array, scribbles: Array) -> Marks:
    """The rows of a table, with these `labels`."""
    region, pixels = np.empty(len(table), np.int64), np.empty(len(table), np.float32)
    means = np.empty((table.shape[1] - POSITION, len(table)), np.float32)
    _read_table(table, region, pixels, means)
    to_colours(means[3:], grid.lab, 0, len(table))
    return Marks(region, labels, pixels, means, scribbles)


@kernel
def _read_table(table: Array, region: Array, pixels: Array, means: Array) -> None:
    for group in range(len(table)):
        region[group], pixels[group] = table[group, REGION], table[group, COUNT]
        for row in range(len(means)):
            means[row, group] = table[group, POSITION + row] / table[group, COUNT]


def _share_out_marks(grid: Grid, marks: Marks, labels: list[int], boxes: Array) -> None:
    """Give each mark of the first of some `labels` to the one whose box is nearest."""
    groups = np.flatnonzero(marks.label == labels[0])
    if len(groups):
        places = (marks.means[:3, groups] + 0.5) * np.array(grid.cell)[:, None]
        marks.label[groups] = np.take(labels, nearest_box(boxes, places))
