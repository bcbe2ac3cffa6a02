"""The examples of each label: its marks and its hints or, for a background with neither, the frame."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, kernel
from ...graph.buckets import group_by
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .layout import Layout, scattered
from .looks import COLOUR, as_points, typical
from .resemblance import Samples
from .rows import ROUGHNESS, SPREAD

_FRAME_SAMPLES = 48
_ODD = 2.0  # in roughnesses from its region's colour: from here to twice as far, marks come to speak for themselves


class Marked(NamedTuple):
    """For each group of marks."""

    cover: Array  # its share of the region
    oddness: Array  # how far its colour is from the region's, in roughnesses


def gather_samples(
    grid: Grid, graph: Graph, layout: Layout, prompts: Prompts, weights: Weights
) -> tuple[Samples, Marked, float]:
    """The samples, what else is known of the marks, and the unit of colour that suits them."""
    marks, hints = prompts.marks, prompts.hints
    ground = _unmarked_ground(graph, prompts, weights)
    region = np.concatenate((marks.region, hints.region, ground))
    label = np.concatenate((marks.label, hints.label, np.full(len(ground), prompts.background, np.int32)))
    weight = np.ones(len(region), np.float32)
    cover = marks.pixels / (graph.size.take(marks.region) * math.prod(grid.cell))
    # Marks count in full once they are about as many as a thin stroke leaves in half of a region.
    np.minimum(marks.pixels * np.float32(2 / (graph.width * grid.cell[2])), 1, out=weight[: len(cover)])
    np.multiply(hints.weight, weights.hint_weight, out=weight[len(cover) : len(region) - len(ground)])

    start = np.empty(len(prompts.values) + 1, np.uint32)
    chosen = np.empty(len(region), np.uint32)
    most = round(min(weights.samples * math.sqrt(len(graph.size)), weights.most_samples)) + 1
    chosen = chosen[: _thin_out(label.view(np.uint32), most, start, chosen)]
    region = region.take(chosen)
    unit = typical(layout.regions[ROUGHNESS].take(region))

    points = layout.points.T[region]
    oddness = np.empty(len(cover), np.float32)
    own = as_points(marks.means[:3], cover, marks.means[3:], grid.lab, weights)
    _heed_odd_marks(layout.points, layout.regions[SPREAD], unit, marks.region, own, chosen, oddness, points)
    return Samples(start, region, weight.take(chosen), points), Marked(cover, oddness), unit


def _unmarked_ground(graph: Graph, prompts: Prompts, weights: Weights) -> Array:
    """Where the frame may say nothing, such a background is the image at large."""
    background = prompts.background
    if background < 0 or background in prompts.marks.label or background in prompts.hints.label:
        return graph.rim[:0]
    return scattered(graph.rim if weights.frame and len(graph.rim) else np.arange(len(graph.size)), _FRAME_SAMPLES)


@kernel
def _thin_out(label: Array, most: int, start: Array, chosen: Array) -> int:
    """List up to `most` entries of each label, evenly spread, and where each label's start. Returns their number."""
    first, by_label = group_by(label, len(start) - 1)
    count = 0
    for own in range(len(start) - 1):
        start[own] = count
        entries = by_label[first[own] : first[own + 1]]
        used = min(len(entries), most)
        for pick in range(used):
            chosen[count + pick] = entries[pick * len(entries) // used]
        count += used
    start[-1] = count
    return count


@kernel
def _heed_odd_marks(
    points: Array, spread: Array, unit: float, region: Array, own: Array, chosen: Array, oddness: Array, samples: Array
) -> None:
    """Marks unlike their region lie on something smaller than it, so as samples they have their `own` colour."""
    for group in range(len(region)):
        square = f32(0)
        for row in range(COLOUR, len(points)):
            square += (own[row, group] - points[row, region[group]]) ** 2
        oddness[group] = np.sqrt(square) / (spread[region[group]] + unit)
    for at in range(len(chosen)):
        group = chosen[at]
        if group < len(region):
            share = min(max(oddness[group] / f32(_ODD) - f32(1), f32(0)), f32(1))
            for row in range(COLOUR, len(points)):
                samples[at, row] += share * (own[row, group] - samples[at, row])
