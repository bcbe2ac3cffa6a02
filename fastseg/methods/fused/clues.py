"""What the network is told. Every clue is a number of about unit size, and most are logarithms of ratios.

Colours are measured in the roughness around the prompts, so nothing depends on the image's range.
"""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, f32, kernel, zeros
from ...prompts.form import Prompts
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from ...weights import Weights
from .layers import Groups
from .layout import REGION_CLUES, REGION_COLOURS, ROUGHNESS, Layout
from .looks import COLOUR, SHADES, TEXTURE, log_ratio, logarithm, point_scales
from .resemblance import LIKENESS, MEASURES, NEARNESS, PLACE, resemblance
from .samples import gather_samples
from .slots import fill_slots

# Of a candidate at a region. Resemblance comes first, then its lead over the best rival's, and the region's clues last.
LEAD = MEASURES
MARKED, COVER, ODDNESS, HINT, BARRED, BOX_SIDE, BOX_CENTRE, FROM_CENTRE, FROM_COLOUR, LIGHTER, REGION = range(10, 21)
CANDIDATE_CLUES = REGION + REGION_CLUES

# Of the scene.
LABELS, FINENESS, IS_VOLUME, UNIT, SEPARATION, CLEARANCE = range(SCENE_CLUES := 6)

# Of a label, after the scene's.
IS_GROUND, IS_OBJECT, HAS_MARKS, IS_BOXED, MASS, EXTENT, VARIETY = range(SCENE_CLUES, SCENE_CLUES + 7)
OWN_ROUGHNESS, OWN_SEPARATION, OWN_CLEARANCE, FRAME_SHARE, LIKE_SHARE = range(VARIETY + 1, LABEL_CLUES := VARIETY + 6)

# For each measure of resemblance: the floor under it, and the slope and offset that bring its logarithm to unit size.
_FLOORS = 1e-18, 1e-6, 1e-6, 1e-12, 1e-5
_SLOPES = 0.12, 0.35, 0.35, 0.17, 0.4
_OFFSETS = 1.5, 1.5, 1.0, 1.5, 2.3


class Clues(NamedTuple):
    """Clues are in rows, and what they are of in columns."""

    scene: Array
    labels: Array
    candidates: Array  # slot by slot
    owner: Array  # each slot's label at each region
    ends: Array
    clusters: Groups  # of the candidates, by slot and place
    shades: Groups  # and by slot and colour
    has_boxes: bool


def gather_clues(grid: Grid, graph: Graph, layout: Layout, prompts: Prompts, weights: Weights) -> Clues:
    samples, marked, unit = gather_samples(grid, graph, layout, prompts, weights)
    scales = point_scales(len(layout.points), unit, weights)
    slot_of, owner = fill_slots(graph, layout, prompts, unit, weights)
    found = resemblance(layout.points, scales, owner, samples)

    candidates = np.zeros((CANDIDATE_CLUES, *owner.shape), np.float32)
    labels = np.zeros((LABEL_CLUES, len(slot_of)), np.float32)
    _add_resemblance(found, candidates)
    _in_units(layout.regions, REGION_COLOURS, unit, candidates[REGION:], len(owner))
    _add_marks(prompts.marks.region, prompts.marks.label, *marked, slot_of, owner, candidates, labels)
    _add_hints(prompts.hints.region, prompts.hints.label, prompts.hints.weight, slot_of, owner, candidates)
    if prompts.fences is not None:
        _add_boxes(grid, graph, prompts, slot_of, owner, candidates, labels)
    _add_likeness_to_means(layout.points, scales, *samples, owner, candidates, labels)
    _summarise(layout.regions[ROUGHNESS], unit, *samples[:3], slot_of, owner, graph.frame, candidates, labels)

    if prompts.background >= 0:
        labels[IS_OBJECT] = 1
        labels[IS_GROUND : IS_OBJECT + 1, prompts.background] = 1, 0
    labels[LABELS] = min(math.log2(len(slot_of) - 1) / 2, 3)
    labels[FINENESS] = min(max(2 * math.log2(2 / layout.width), -5), 4)
    labels[IS_VOLUME] = graph.axes == 3
    labels[UNIT] = min(max(math.log2(unit / layout.unit), -3), 3)

    return Clues(
        scene=labels[:SCENE_CLUES, :1].copy(),
        labels=labels,
        candidates=candidates.reshape(CANDIDATE_CLUES, -1),
        owner=owner,
        ends=graph.ends,
        clusters=_in_each_slot(layout.cluster, layout.clusters, len(owner)),
        shades=_in_each_slot(layout.shade, SHADES, len(owner)),
        has_boxes=prompts.fences is not None,
    )


def _in_each_slot(group: Array, count: int, slots: int) -> Groups:
    return Groups((np.arange(0, slots * count, count, dtype=np.uint32)[:, None] + group).reshape(-1), slots * count)


def _add_boxes(
    grid: Grid, graph: Graph, prompts: Prompts, slot_of: Array, owner: Array, candidates: Array, labels: Array
) -> None:
    assert prompts.fences is not None
    boxes = np.zeros((len(slot_of), 2, 3), np.float32)
    boxes[prompts.fences.label] = prompts.fences.box.reshape(-1, 2, 3) / grid.cell - 0.5
    labels[IS_BOXED, prompts.fences.label] = 1
    _add_offsets_in_boxes(graph.means, boxes, labels[IS_BOXED], owner, candidates)
    for label, is_allowed in prompts.allowed.items():
        slot = slot_of[label]
        candidates[BARRED, slot] += ~is_allowed & (owner[slot] == label)


@kernel
def _add_offsets_in_boxes(means: Array, boxes: Array, is_boxed: Array, owner: Array, candidates: Array) -> None:
    """How far inside its label's box a region lies, as a share of the way from a side, and from the inscribed ball."""
    for slot in range(len(owner)):
        for region in range(owner.shape[1]):
            label = owner[slot, region]
            if is_boxed[label]:
                most = square = f32(0)
                for axis in range(3):
                    low, high = boxes[label, 0, axis], boxes[label, 1, axis]
                    offset = min(abs(2 * means[axis, region] - low - high) / (high - low), 1.5)
                    most = max(most, f32(offset))
                    square += f32(offset * offset)
                candidates[BOX_SIDE, slot, region] = 3 * (1 - most)
                candidates[BOX_CENTRE, slot, region] = 3 * (1 - np.sqrt(square))


@kernel
def _in_units(measures: Array, colours: int, unit: float, clues: Array, slots: int) -> None:
    """Copy `measures` to each slot of `clues`, the first rows, which are `colours`, as logarithms in the `unit`."""
    per_unit = f32(1 / unit)
    for row in range(len(measures)):
        for slot in range(slots):
            source, target = measures[row], clues[row, slot]
            for i in range(len(source)):
                target[i] = log_ratio(source[i] * per_unit) if row < colours else source[i]


@kernel
def _add_resemblance(found: Array, candidates: Array) -> None:
    _, slots, regions = found.shape
    best, second = empty(regions, np.float32), empty(regions, np.float32)
    for measure in range(MEASURES):
        floor, slope, offset = f32(_FLOORS[measure]), f32(_SLOPES[measure]), f32(_OFFSETS[measure])
        for region in range(regions):
            best[region] = second[region] = -np.inf
        for slot in range(slots):
            source, own = found[measure, slot], candidates[measure, slot]
            for region in range(regions):
                value = own[region] = offset + slope * logarithm(source[region] + floor)
                second[region] = max(second[region], min(best[region], value))
                best[region] = max(best[region], value)
        for slot in range(slots):
            own, lead = candidates[measure, slot], candidates[LEAD + measure, slot]
            for region in range(regions):
                lead[region] = own[region] - (second[region] if own[region] == best[region] else best[region])


@kernel
def _add_marks(
    region: Array,
    label: Array,
    cover: Array,
    oddness: Array,
    slot_of: Array,
    owner: Array,
    candidates: Array,
    labels: Array,
) -> None:
    for group in range(len(region)):
        own, slot = region[group], slot_of[label[group]]
        labels[HAS_MARKS, label[group]] = 1
        if owner[slot, own] == label[group]:
            candidates[MARKED, slot, own] = 4
            candidates[COVER, slot, own] = logarithm(f32(1) + f32(64) * cover[group])
            candidates[ODDNESS, slot, own] = logarithm(f32(1) + min(f32(2) * oddness[group], f32(255)))


@kernel
def _add_hints(region: Array, label: Array, weight: Array, slot_of: Array, owner: Array, candidates: Array) -> None:
    for hint in range(len(region)):
        slot = slot_of[label[hint]]
        if owner[slot, region[hint]] == label[hint]:
            candidates[HINT, slot, region[hint]] = 2 * weight[hint]


@kernel
def _add_likeness_to_means(
    points: Array,
    scales: Array,
    start: Array,
    _: Array,
    weight: Array,
    samples: Array,
    owner: Array,
    candidates: Array,
    labels: Array,
) -> None:
    """How far a region is from the mean of its label's samples, in place and in colour, and how far those scatter."""
    means = zeros((len(points), len(start) - 1), np.float32)
    for label in range(len(start) - 1):
        mass = f32(1e-6)
        for at in range(start[label], start[label + 1]):
            mass += weight[at]
        extent = variety = f32(0)
        for row in range(len(points)):
            for at in range(start[label], start[label + 1]):
                means[row, label] += weight[at] / mass * samples[at, row]
            for at in range(start[label], start[label + 1]):
                square = weight[at] / mass * ((samples[at, row] - means[row, label]) * scales[row]) ** 2
                extent += square * f32(row < PLACE)
                variety += square * f32(row >= COLOUR)
        labels[MASS, label] = f32(0.5) * logarithm(mass + f32(0.5)) - f32(1)
        labels[EXTENT, label] = f32(0.4) * logarithm(extent + f32(0.25)) - f32(1)
        labels[VARIETY, label] = f32(0.5) * log_ratio(variety)
    centre = empty(owner.shape[1], np.float32)
    for slot in range(len(owner)):
        own, far, unlike, lighter = (
            owner[slot],
            candidates[FROM_CENTRE, slot],
            candidates[FROM_COLOUR, slot],
            candidates[LIGHTER, slot],
        )
        for row in range(len(points)):
            if row == TEXTURE:
                continue
            values, mean, scale = points[row], means[row], scales[row]
            for region in range(len(own)):
                centre[region] = mean[own[region]]
            squares = far if row < PLACE else unlike
            for region in range(len(own)):
                centre[region] = (values[region] - centre[region]) * scale
                squares[region] += centre[region] * centre[region]
            for region in range(len(own) if row == COLOUR else 0):
                size = log_ratio(f32(0.875) + abs(centre[region]))
                lighter[region] = size if centre[region] > 0 else -size
        for region in range(len(own)):
            far[region] = f32(0.4) * logarithm(far[region] + f32(1)) - f32(2.5)
            unlike[region] = f32(0.3) * logarithm(min(unlike[region], f32(1e6)) + f32(0.25)) - f32(1)


@kernel
def _summarise(
    roughness: Array,
    unit: float,
    start: Array,
    region: Array,
    weight: Array,
    slot_of: Array,
    owner: Array,
    frame: Array,
    candidates: Array,
    labels: Array,
) -> None:
    """For each label, how unlike and how far its rivals are at its samples, and how much it is the best match for."""
    count = len(slot_of)
    separation = clearance = f32(0)
    for label in range(count):
        slot = slot_of[label]
        mass = f32(1e-6)
        for at in range(start[label], start[label + 1]):
            mass += weight[at]
        for at in range(start[label], start[label + 1]):
            own, share = region[at], weight[at] / mass
            labels[OWN_ROUGHNESS, label] += share * log_ratio(roughness[own] / f32(unit))
            labels[OWN_SEPARATION, label] += share * (
                candidates[LEAD + LIKENESS, slot, own] - candidates[LIKENESS, slot, own]
            )
            labels[OWN_CLEARANCE, label] += share * (
                candidates[LEAD + NEARNESS, slot, own] - candidates[NEARNESS, slot, own]
            )
        separation += labels[OWN_SEPARATION, label]
        clearance += labels[OWN_CLEARANCE, label]
    all_frame = f32(1e-9)
    for own in range(len(frame)):
        all_frame += frame[own]
    for slot in range(len(owner)):
        nearer, liker = candidates[LEAD + NEARNESS, slot], candidates[LEAD + LIKENESS, slot]
        for own in range(len(frame)):
            if frame[own] > 0:
                labels[FRAME_SHARE, owner[slot, own]] += f32(3) * frame[own] / all_frame * f32(nearer[own] > 0)
        for own in range(0, len(frame), 4):
            labels[LIKE_SHARE, owner[slot, own]] += f32(12 / (len(frame) + 3)) * f32(liker[own] > 0)
    for label in range(count):
        labels[SEPARATION, label] = separation / count
        labels[CLEARANCE, label] = clearance / count
