"""The examples of each label: its marks and its hints and, for a background with next to none, the frame."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, kernel
from ...graph.buckets import group_by
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .layout import Layout, scattered
from .looks import COLOUR, as_points, typical
from .resemblance import PLACE, Samples
from .rows import ROUGHNESS, SPREAD

_FRAME_SAMPLES = 48
_CLICKED_REGIONS, _CLICKED_PIXELS = 4, 60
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
    most = round(min(weights.samples * math.sqrt(len(graph.size)), weights.most_samples)) + 1
    room = min(len(marks.region) + len(hints.region) + len(ground), most * len(prompts.values))
    start = np.empty(len(prompts.values) + 1, np.uint32)
    entry, region, weight = np.empty(room, np.uint32), np.empty(room, np.int64), np.empty(room, np.float32)

    # Marks count in full once they are about as many as a thin stroke leaves in half of a region.
    of_marks = marks.region, marks.label, marks.pixels, 2 / (graph.width * grid.cell[2])
    of_hints = hints.region, hints.label, hints.weight, weights.hint_weight
    count = _thin_out(*of_marks, *of_hints, ground, prompts.background, most, start, entry, region, weight)
    region = region[:count]
    unit = typical(layout.regions[ROUGHNESS].take(region))

    own = as_points(marks.means[:PLACE], marks.pixels, marks.means[PLACE:], grid.lab, weights)
    marked = Marked(np.empty_like(marks.pixels), np.empty_like(marks.pixels))
    sizes = graph.size, math.prod(grid.cell)
    _measure_marks(layout.points, layout.regions[SPREAD], *sizes, unit, marks.region, marks.pixels, own, *marked)
    points = np.empty((count, len(layout.points)), np.float32)
    _sample_points(layout.points, region, entry, own, marked.oddness, points)
    return Samples(start, region, weight[:count], points), marked, unit


def _unmarked_ground(graph: Graph, prompts: Prompts, weights: Weights) -> Array:
    """Where the frame may say nothing, such a background is the image at large."""
    background = prompts.background
    if background < 0 or _holds(prompts.hints.label, background):
        return graph.rim[:0]
    has_frame = weights.frame and len(graph.rim)
    if _holds(prompts.marks.label, background) and not (has_frame and _is_only_clicked(prompts)):
        return graph.rim[:0]
    return scattered(graph.rim if has_frame else np.arange(len(graph.size)), _FRAME_SAMPLES)


def _is_only_clicked(prompts: Prompts) -> bool:
    """Whether the ground of one object has a click or two, which mend an error and do not show its looks."""
    if len(prompts.values) != 2 or prompts.draft is not None or prompts.fences:
        return False
    pixels = prompts.marks.pixels[prompts.marks.label == prompts.background]
    return len(pixels) <= _CLICKED_REGIONS and pixels.sum() <= _CLICKED_PIXELS


@kernel
def _holds(labels: Array, label: int) -> bool:
    found = False
    for at in range(len(labels)):
        found |= labels[at] == label
    return found


@kernel
def _thin_out(
    mark_region: Array,
    mark_label: Array,
    pixels: Array,
    per_pixel: float,
    hint_region: Array,
    hint_label: Array,
    hint_weight: Array,
    per_hint: float,
    ground: Array,
    background: int,
    most: int,
    start: Array,
    entry: Array,
    region: Array,
    weight: Array,
) -> int:
    """Of the marks, the hints and the ground, as one list, take up to `most` entries of each label, evenly spread.

    Fills in where each label's samples `start`, and each one's `entry`, `region` and `weight`. Returns their number.
    """
    first_hint, first_ground = len(mark_region), len(mark_region) + len(hint_region)
    labels = empty(first_ground + len(ground), np.uint32)
    for at in range(first_hint):
        labels[at] = mark_label[at]
    for at in range(first_hint, first_ground):
        labels[at] = hint_label[at - first_hint]
    for at in range(first_ground, len(labels)):
        labels[at] = background
    first, by_label = group_by(labels, len(start) - 1)
    count = 0
    for label in range(len(start) - 1):
        start[label] = count
        entries = by_label[first[label] : first[label + 1]]
        used = min(len(entries), most)
        for pick in range(used):
            at = entry[count] = entries[pick * len(entries) // used]
            if at < first_hint:
                region[count], weight[count] = mark_region[at], min(pixels[at] * per_pixel, 1)
            elif at < first_ground:
                region[count], weight[count] = hint_region[at - first_hint], hint_weight[at - first_hint] * per_hint
            else:
                region[count], weight[count] = ground[at - first_ground], 1
            count += 1
    start[-1] = count
    return count


@kernel
def _measure_marks(
    points: Array,
    spread: Array,
    size: Array,
    cell_pixels: int,
    unit: float,
    region: Array,
    pixels: Array,
    own: Array,
    cover: Array,
    oddness: Array,
) -> None:
    """From the `region`, the `pixels` and the `own` point of each group of marks."""
    for group, host in enumerate(region):
        square = f32(0)
        for row in range(COLOUR, len(points)):
            square += (own[row, group] - points[row, host]) ** 2
        oddness[group] = np.sqrt(square) / (spread[host] + unit)
        cover[group] = pixels[group] / (size[host] * cell_pixels)


@kernel
def _sample_points(points: Array, region: Array, entry: Array, own: Array, oddness: Array, samples: Array) -> None:
    """A sample is its region. But marks unlike that lie on something smaller, and so have their `own` colour."""
    for at in range(len(region)):
        for row in range(len(points)):
            samples[at, row] = points[row, region[at]]
        group = entry[at]
        if group < len(oddness):
            share = min(max(oddness[group] / f32(_ODD) - f32(1), f32(0)), f32(1))
            for row in range(COLOUR, len(points)):
                samples[at, row] += share * (own[row, group] - samples[at, row])
