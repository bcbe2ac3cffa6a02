"""The examples of each label: its marks and its hints and, for a background with next to none, the frame."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, helper, i64, kernel
from ...graph.buckets import group_by
from ...prompts.form import Hints, Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .layout import Layout
from .looks import COLOUR, as_points, typical
from .resemblance import PLACE, Samples, blank_samples, put_sample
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
    marks, hints, labels = prompts.marks, prompts.hints, len(prompts.values)
    ground = _unmarked_ground(graph, prompts, weights)
    most = round(min(weights.samples * math.sqrt(len(graph.size)), weights.most_samples)) + 1
    room = min(len(marks.region) + len(hints.region) + _FRAME_SAMPLES, most * labels)
    samples, entry = blank_samples(labels, room, len(layout.points)), np.empty(room, np.uint32)

    # Marks count in full once they are about as many as a thin stroke leaves in half of a region.
    of_marks = marks.region, marks.label, marks.pixels, 2 / (graph.width * grid.cell[2])
    of_others = hints, weights.hint_weight, ground, prompts.background
    samples = samples.first(_thin_out(*of_marks, *of_others, most, layout.points, samples, entry))

    own = as_points(marks.means[:PLACE], marks.pixels, marks.means[PLACE:], grid.lab, weights)
    marked = Marked(np.empty(len(marks.pixels), np.float32), np.empty(len(marks.pixels), np.float32))
    of_regions = layout.points, layout.regions, graph.size, math.prod(grid.cell)
    unit = _measure_marks(*of_regions, marks.region, marks.pixels, own, entry, samples, *marked)
    return samples, marked, unit


def _unmarked_ground(graph: Graph, prompts: Prompts, weights: Weights) -> Array:
    """The regions that stand for the background. Where the frame may say nothing, that is the image at large."""
    if prompts.background < 0:
        return graph.rim[:0]
    marks, has_frame = prompts.marks, weights.frame and len(graph.rim)
    hinted, marked, pixels = _count_prompts(prompts.hints.label, marks.label, marks.pixels, prompts.background)
    # A click or two on the ground of one object mend an error, and do not show its looks.
    is_one_object = len(prompts.values) == 2 and prompts.draft is None and not prompts.fences
    is_only_clicked = is_one_object and marked <= _CLICKED_REGIONS and pixels <= _CLICKED_PIXELS
    if hinted or (marked and not (has_frame and is_only_clicked)):
        return graph.rim[:0]
    return graph.rim if has_frame else np.arange(len(graph.size))


@kernel
def _count_prompts(hint_label: Array, mark_label: Array, pixels: Array, label: int) -> tuple[int, int, float]:
    """A label's hints, its groups of marks, and their pixels."""
    hinted = marked = 0
    total = 0.0
    for at in range(len(hint_label)):
        hinted += hint_label[at] == label
    for at in range(len(mark_label)):
        marked += mark_label[at] == label
        total += pixels[at] * (mark_label[at] == label)
    return hinted, marked, total


@kernel
def _thin_out(
    mark_region: Array,
    mark_label: Array,
    pixels: Array,
    per_pixel: float,
    hints: Hints,
    per_hint: float,
    ground: Array,
    background: int,
    most: int,
    points: Array,
    samples: Samples,
    entry: Array,
) -> int:
    """Of the marks, the hints and some of the ground, as one list, take up to `most` of each label, evenly spread.

    Fills in the `samples` as their regions' `points`, and each one's `entry` in that list. Returns their number.
    """
    first_hint, first_ground = len(mark_region), len(mark_region) + len(hints.region)
    grounds = min(len(ground), _FRAME_SAMPLES)
    labels = empty(first_ground + grounds, np.uint32)
    for at in range(first_hint):
        labels[at] = mark_label[at]
    for at in range(first_hint, first_ground):
        labels[at] = hints.label[at - first_hint]
    for at in range(first_ground, len(labels)):
        labels[at] = background
    first, by_label = group_by(labels, len(samples.start) - 1)
    count = i64(0)
    for label in range(len(samples.start) - 1):
        samples.start[label] = count
        entries = by_label[first[label] : first[label + 1]]
        used = min(len(entries), most)
        for pick in range(used):
            at = entry[count] = entries[pick * len(entries) // used]
            if at < first_hint:
                region, weight = mark_region[at], min(pixels[at] * per_pixel, 1.0)
            elif at < first_ground:
                region, weight = hints.region[at - first_hint], hints.weight[at - first_hint] * per_hint
            else:
                region, weight = ground[(at - first_ground) * len(ground) // grounds], 1.0
            put_sample(samples, count, points, region, weight)
            count += 1
    samples.start[-1] = count
    return count


@helper
def _give_own_colours(entry: Array, own: Array, oddness: Array, points: Array) -> None:
    """Marks unlike their region lie on something smaller, and so their samples' `points` get their `own` colour."""
    for at in range(len(points)):
        group = entry[at]
        if group < len(oddness):
            share = min(max(oddness[group] / f32(_ODD) - f32(1), f32(0)), f32(1))
            for row in range(COLOUR, len(own)):
                points[at, row] += share * (own[row, group] - points[at, row])


@kernel
def _measure_marks(
    points: Array,
    regions: Array,
    size: Array,
    cell_pixels: int,
    region: Array,
    pixels: Array,
    own: Array,
    entry: Array,
    samples: Samples,
    cover: Array,
    oddness: Array,
) -> float:
    """From the `region`, the `pixels` and the `own` point of each group of marks. Returns the samples' unit."""
    roughness = empty(len(samples.region), np.float32)
    for at in range(len(roughness)):
        roughness[at] = regions[ROUGHNESS, samples.region[at]]
    unit = typical(roughness)
    for group, host in enumerate(region):
        square = f32(0)
        for row in range(COLOUR, len(points)):
            square += (own[row, group] - points[row, host]) ** 2
        oddness[group] = np.sqrt(square) / (regions[SPREAD, host] + unit)
        cover[group] = pixels[group] / (size[host] * cell_pixels)
    _give_own_colours(entry, own, oddness, samples.points)
    return unit
