"""Fill in the clues about each candidate, in a zeroed array of (clues, slots, regions)."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, f32, kernel
from ...compiling.lanes import at_least, at_most
from ...prompts.form import Allowed, Fences, Hints
from ...regions.grid import Grid
from ...regions.region_graph import Graph
from .looks import COLOUR, TEXTURE, log_ratio, logarithm
from .resemblance import MEASURES, PLACE
from .rows import (
    BARRED,
    BOX_CENTRE,
    BOX_SIDE,
    COVER,
    FROM_CENTRE,
    FROM_COLOUR,
    HAS_MARKS,
    HINT,
    IS_BOXED,
    LEAD,
    LIGHTER,
    MARKED,
    ODDNESS,
    REGION,
    REGION_CLUES,
    REGION_COLOURS,
)

# For each measure of resemblance: the floor under it, and the slope and offset that bring its logarithm to unit size.
_FLOORS = 1e-18, 1e-6, 1e-6, 1e-12, 1e-5
_SLOPES = 0.12, 0.35, 0.35, 0.17, 0.4
_OFFSETS = 1.5, 1.5, 1.0, 1.5, 2.3


@builder
def add_resemblance(found: Array, candidates: Array) -> None:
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
                second[region] = at_least(second[region], at_most(best[region], value))
                best[region] = at_least(best[region], value)
        for slot in range(slots):
            own, lead = candidates[measure, slot], candidates[LEAD + measure, slot]
            for region in range(regions):
                lead[region] = own[region] - (second[region] if own[region] == best[region] else best[region])


@builder
def add_regions(measures: Array, unit: float, candidates: Array) -> None:
    """Copy the regions' `measures` to each slot, and put their colours in the `unit`."""
    per_unit = f32(1 / unit)
    for row in range(REGION_CLUES):
        for slot in range(candidates.shape[1]):
            source, target = measures[row], candidates[REGION + row, slot]
            for i in range(len(source)):
                target[i] = log_ratio(source[i] * per_unit) if row < REGION_COLOURS else source[i]


@builder
def add_marks(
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


@builder
def add_hints(hints: Hints, slot_of: Array, owner: Array, candidates: Array) -> None:
    for hint, region in enumerate(hints.region):
        slot = slot_of[hints.label[hint]]
        if owner[slot, region] == hints.label[hint]:
            candidates[HINT, slot, region] = 2 * hints.weight[hint]


@builder
def add_likeness_to_means(points: Array, scales: Array, means: Array, owner: Array, candidates: Array) -> None:
    """How far each region is from the `means` of its label's samples, in place and in colour."""
    gaps = empty(owner.shape[1], np.float32)
    for slot in range(len(owner)):
        own, lighter = owner[slot], candidates[LIGHTER, slot]
        far, unlike = candidates[FROM_CENTRE, slot], candidates[FROM_COLOUR, slot]
        for row in range(len(points)):
            if row == TEXTURE:
                continue
            values, mean, scale = points[row], means[row], scales[row]
            for region in range(len(own)):  # on its own, so that the next loop vectorises
                gaps[region] = mean[own[region]]
            squares = far if row < PLACE else unlike
            for region in range(len(own)):
                gaps[region] = (values[region] - gaps[region]) * scale
                squares[region] += gaps[region] * gaps[region]
            for region in range(len(own) if row == COLOUR else 0):
                size = log_ratio(f32(0.875) + abs(gaps[region]))
                lighter[region] = size if gaps[region] > 0 else -size
        for region in range(len(own)):
            far[region] = f32(0.4) * logarithm(far[region] + f32(1)) - f32(2.5)
            unlike[region] = f32(0.3) * logarithm(min(unlike[region], f32(1e6)) + f32(0.25)) - f32(1)


def add_bars(allowed: Allowed, slot_of: Array, owner: Array, candidates: Array) -> None:
    is_limited = np.zeros(len(slot_of), np.float32)
    is_limited[allowed.limited] = 1
    candidates[BARRED] = is_limited.take(owner)
    slots = slot_of[allowed.label]
    is_candidate = owner[slots, allowed.region] == allowed.label
    candidates[BARRED, slots[is_candidate], allowed.region[is_candidate]] = 0


def add_boxes(grid: Grid, graph: Graph, fences: Fences, owner: Array, candidates: Array, labels: Array) -> None:
    """Each label has one box at most."""
    boxes = np.zeros((labels.shape[1], 2, 3), np.float32)
    boxes[fences.label] = fences.box.reshape(-1, 2, 3) / grid.cell - 0.5
    labels[IS_BOXED, fences.label] = 1
    _add_offsets_in_boxes(graph.means, boxes, labels[IS_BOXED], owner, candidates)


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
