"""Fill in the clues about each label, in a zeroed array of (clues, labels)."""

import math

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, f32, helper
from ...regions.region_graph import Graph
from .layout import Layout
from .looks import COLOUR, log_ratio, logarithm
from .resemblance import LIKENESS, NEARNESS, PLACE, Samples
from .rows import (
    CLEARANCE,
    EXTENT,
    FINENESS,
    FRAME_SHARE,
    IS_GROUND,
    IS_OBJECT,
    IS_VOLUME,
    LABELS,
    LEAD,
    LIKE_SHARE,
    MASS,
    OWN_CLEARANCE,
    OWN_ROUGHNESS,
    OWN_SEPARATION,
    SEPARATION,
    UNIT,
    VARIETY,
)

_OF_SCENE = LABELS, FINENESS, IS_VOLUME, UNIT


def of_scene(graph: Graph, layout: Layout, labels: int, unit: float) -> tuple[float, ...]:
    """The clues that are the same for all labels, as `add_scene` takes them."""
    return (
        min(math.log2(labels - 1) / 2, 3.0),
        min(max(2 * math.log2(2 / layout.width), -5.0), 4.0),
        float(graph.axes == 3),
        min(max(math.log2(unit / layout.unit), -3.0), 3.0),
    )


@builder
def add_scene(scene: tuple[float, ...], background: int, labels: Array) -> None:
    """And which label is the ground."""
    for label in range(labels.shape[1]):
        for at in range(len(scene)):
            labels[_OF_SCENE[at], label] = scene[at]
        labels[IS_GROUND, label] = label == background
        labels[IS_OBJECT, label] = background >= 0 and label != background


@builder
def add_scatter(samples: Samples, scales: Array, means: Array, labels: Array) -> None:
    """How much each label's samples weigh, and how far they scatter about their `means`, which come in as 0."""
    start, _, weight, points = samples
    for label in range(len(start) - 1):
        own = range(start[label], start[label + 1])
        mass = f32(1e-6)
        for at in own:
            mass += weight[at]
        extent = variety = f32(0)
        for row in range(len(means)):
            for at in own:
                means[row, label] += weight[at] / mass * points[at, row]
            for at in own:
                square = weight[at] / mass * ((points[at, row] - means[row, label]) * scales[row]) ** 2
                extent += square * f32(row < PLACE)
                variety += square * f32(row >= COLOUR)
        labels[MASS, label] = f32(0.5) * logarithm(mass + f32(0.5)) - f32(1)
        labels[EXTENT, label] = f32(0.4) * logarithm(extent + f32(0.25)) - f32(1)
        labels[VARIETY, label] = f32(0.5) * log_ratio(variety)


@helper
def _rivals_loss(candidates: Array, measure: int, slot: int, region: int) -> np.float32:
    """How low the best rival's measure is."""
    return candidates[LEAD + measure, slot, region] - candidates[measure, slot, region]


@builder
def add_rivalry(
    roughness: Array, unit: float, samples: Samples, slot_of: Array, candidates: Array, labels: Array
) -> None:
    """How rough the image is at each label's samples, and how unlike and how far away its rivals are there."""
    start, region, weight, _ = samples
    separation = clearance = f32(0)
    for label, slot in enumerate(slot_of):
        mass = f32(1e-6)
        for at in range(start[label], start[label + 1]):
            mass += weight[at]
        for at in range(start[label], start[label + 1]):
            own, share = region[at], weight[at] / mass
            labels[OWN_ROUGHNESS, label] += share * log_ratio(roughness[own] / f32(unit))
            labels[OWN_SEPARATION, label] += share * _rivals_loss(candidates, LIKENESS, slot, own)
            labels[OWN_CLEARANCE, label] += share * _rivals_loss(candidates, NEARNESS, slot, own)
        separation += labels[OWN_SEPARATION, label]
        clearance += labels[OWN_CLEARANCE, label]
    for label in range(len(slot_of)):
        labels[SEPARATION, label] = separation / len(slot_of)
        labels[CLEARANCE, label] = clearance / len(slot_of)


@builder
def add_shares(frame: Array, rim: Array, owner: Array, candidates: Array, labels: Array) -> None:
    """How much of the frame each label is the nearest to, and how much of the image it is the most like."""
    all_frame = f32(1e-9)
    for region in rim:
        all_frame += frame[region]
    for slot in range(len(owner)):
        nearer, liker = candidates[LEAD + NEARNESS, slot], candidates[LEAD + LIKENESS, slot]
        for region in rim:
            labels[FRAME_SHARE, owner[slot, region]] += f32(3) * frame[region] / all_frame * f32(nearer[region] > 0)
        for region in range(0, len(frame), 4):
            labels[LIKE_SHARE, owner[slot, region]] += f32(12 / (len(frame) + 3)) * f32(liker[region] > 0)
