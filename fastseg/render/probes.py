"""Find the marks and boxes that lie on something finer than a region: a line, a speck, a small cell."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, Triple
from ..compiling.jit import builder, empty, f32, helper, i64, kernel, u64, zeros
from ..graph.links import Links
from ..prompts.form import Prompts
from ..regions.grid import Grid
from ..regions.region_graph import Graph
from ..weights import Weights
from .surround import RING, median_colour, noise_of, read_ring, ring_offsets, squared_gap

_LEAST_RING = 4  # pixels, with fewer of which there is no telling
_SMALL = 0.6  # of an average region
_SLACK = 2  # more neighbours that may be of its own label than of others
_NARROW = 2.5  # region widths
_LEAST_RADIUS = 4.0  # cells
_LEAST_CONTRAST = 8.0  # levels
_NO_BOXES = np.empty(0, np.int32), np.empty((0, 6), np.int64), np.empty(0, bool)


class Probes(NamedTuple):
    """Places to trace a detail from. Positions are in pixels."""

    ring: Array  # see `ring_offsets`
    label: Array
    window: Array  # the box in which to start
    fence: Array  # and to stay
    is_marked: Array  # whether only the label's marks are starts
    must_find: Array  # whether the label would otherwise get no pixel
    colour: Array  # of the detail, in levels
    contrast: Array  # its squared distance from the ground's colour, or -1 where nothing stands out
    ground: Array  # the label around it


def find_probes(grid: Grid, graph: Graph, prompts: Prompts, labels: Array, weights: Weights) -> Probes | None:
    """A probe for each prompt that whole regions may have failed, or None unless one stands out from its ground."""
    marks = prompts.marks
    groups = np.empty(len(marks.region), np.int64)
    regions = graph.links, graph.size, _SMALL * graph.mean_size, graph.means, graph.spread, labels
    groups = groups[: _doubtful_groups(*regions, marks.region, marks.label, marks.means, prompts.background, groups)]
    boxed, boxes, is_empty = _doubtful_boxes(grid, graph, prompts, labels)
    count = len(groups) + len(boxed)
    if count == 0:
        return None
    probes = Probes(
        ring=ring_offsets(grid.cell, max(weights.detail_ring * graph.width, _LEAST_RADIUS)),
        label=np.concatenate((marks.label.take(groups), boxed)),
        window=np.empty((count, 6), np.int64),
        fence=np.empty((count, 6), np.int64),
        is_marked=np.arange(count) < len(groups),
        must_find=np.zeros(count, bool),
        colour=np.zeros((count, grid.levels.shape[3]), np.float32),
        contrast=np.empty(count, np.float32),
        ground=np.empty(count, np.int32),
    )
    _windows_at_marks(marks.image.shape, grid.cell, graph.width / 2, marks.means, groups, probes.window, probes.fence)
    if len(boxed):
        inset = (boxes[:, 3:] - boxes[:, :3]) // 4
        probes.window[len(groups) :] = boxes + np.hstack((inset, -inset))
        probes.fence[len(groups) :] = boxes
        probes.must_find[len(groups) :] = is_empty
    return probes if _examine(grid, labels, marks.image, prompts.values, weights.detail_contrast, probes) else None


def _doubtful_boxes(grid: Grid, graph: Graph, prompts: Prompts, labels: Array) -> tuple[Array, Array, Array]:
    """The labels and boxes that are narrow or came out empty, and which did. In order of place, not of value."""
    if prompts.fences is None:
        return _NO_BOXES
    boxed, boxes, _ = prompts.fences
    is_empty = np.bincount(np.concatenate((labels, prompts.marks.label)), minlength=len(prompts.values))[boxed] == 0
    is_narrow = (boxes[:, 4:] - boxes[:, 1:3] < np.multiply(grid.cell[1:], _NARROW * graph.width)).any(axis=1)
    order = np.lexsort(boxes.T)
    order = order[(is_empty | is_narrow)[order]]
    return boxed[order].astype(np.int32), boxes[order], is_empty[order]


@kernel
def _windows_at_marks(
    shape: Triple, cell: Triple, reach: float, means: Array, groups: Array, windows: Array, fences: Array
) -> None:
    """The pixels within `reach` cells of each group's middle. Its fence is the whole image."""
    for probe in range(len(groups)):
        for axis in range(3):
            middle = means[axis, groups[probe]] + 0.5
            windows[probe, axis] = max(int((middle - reach) * cell[axis]) - 1, 0)
            windows[probe, 3 + axis] = min(int((middle + reach) * cell[axis]) + 2, shape[axis])
            fences[probe, axis], fences[probe, 3 + axis] = 0, shape[axis]


@builder
def _largest(labels: Array, marked: Array) -> int:
    """Of the `marked` labels, the one with the most regions."""
    top = 0
    for label in marked:
        top = max(top, label)
    counts = zeros(top + 2, np.int64)
    for region in range(0, len(labels), 4):
        counts[min(labels[region], top + 1)] += 1
    largest = 0
    for label in range(top + 1):
        largest = label if counts[label] > counts[largest] else largest
    return largest


@kernel
def _doubtful_groups(
    links: Links,
    size: Array,
    small: float,
    means: Array,
    spread: Array,
    labels: Array,
    region: Array,
    label: Array,
    mark_means: Array,
    background: int,
    groups: Array,
) -> int:
    """List the marks that lie mostly among other labels, in a region that is not theirs, is small or is unlike them.

    The ground has no details.
    """
    ground = background if background >= 0 else _largest(labels, label)
    count = 0
    for group in range(len(region)):
        own = region[group]
        others = 0
        for link in range(links.start[own], links.start[own + 1]):
            others += 1 if labels[links.neighbour[link]] != label[group] else -1
        square = f32(0)
        for c in range(3, len(means)):
            square += (mark_means[c, group] - means[c, own]) ** 2
        is_failed = labels[own] != label[group] or size[own] < small or square > spread[own] ** 2
        groups[count] = group
        count += is_failed and others >= -_SLACK and label[group] != ground
    return count


@helper
def is_start(grid: Grid, marks: Array, value: int, is_marked: bool, z: int, y: int, x: int) -> bool:
    return (not is_marked or i64(marks[z, y, u64(x)]) == value) and (grid.mask.size == 0 or grid.mask[z, y, x])


@helper
def _detail_colour(
    grid: Grid, marks: Array, value: int, is_marked: bool, window: Array, ground: Array, colour: Array
) -> None:
    """The mean of the starts that are at least half as unlike the `ground` as any. `colour` comes in as 0."""
    most = count = f32(0)
    for is_summing in (False, True):
        for z in range(window[0], window[3]):
            for y in range(window[1], window[4]):
                for x in range(window[2], window[5]):
                    if is_start(grid, marks, value, is_marked, z, y, x):
                        square = squared_gap(grid.levels[z, y, x], ground)
                        most = max(most, square)
                        if is_summing and 4 * square >= most:
                            count += f32(1)
                            for c in range(len(colour)):
                                colour[c] += (f32(grid.levels[z, y, x, c]) - colour[c]) / count
    for c in range(len(colour) * (count == 0)):
        colour[c] = ground[c]


@helper
def _commonest(labels: Array, regions: Array) -> int:
    best = most = 0
    for own in regions:
        count = 0
        for other in regions:
            count += labels[other] == labels[own]
        best, most = (labels[own], count) if count > most else (best, most)
    return best


@kernel
def _examine(grid: Grid, labels: Array, marks: Array, values: Array, least_contrast: float, probes: Probes) -> int:
    """Fill in the probes' colours and grounds. Returns how many stand `least_contrast` times the noise from theirs."""
    channels = grid.levels.shape[3]
    ring, regions = empty((RING, channels), np.float32), empty(RING, np.uint32)
    scratch, ground = empty(RING, np.float32), zeros(channels, np.float32)
    found = 0
    for probe in range(len(probes.label)):
        window, label, colour = probes.window[probe], probes.label[probe], probes.colour[probe]
        z, y, x = (window[0] + window[3] - 1) // 2, (window[1] + window[4]) // 2, (window[2] + window[5]) // 2
        count = read_ring(grid, probes.ring, z, y, x, ring, regions)
        probes.ground[probe] = _commonest(labels, regions[:count])
        probes.contrast[probe] = -1
        if not probes.must_find[probe] and (count < _LEAST_RING or probes.ground[probe] == label):
            continue
        if count:
            median_colour(ring[:count], scratch, ground)
        _detail_colour(grid, marks, values[label], probes.is_marked[probe], window, ground, colour)
        variance = noise_of(ring[:count], ground, scratch)
        contrast = squared_gap(colour, ground)
        if probes.must_find[probe] or contrast > least_contrast**2 * variance + _LEAST_CONTRAST**2:
            probes.contrast[probe] = contrast
            found += 1
    return found
