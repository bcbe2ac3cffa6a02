"""A few candidate labels for each region, so that the default method never costs regions × labels.

A region has one candidate in each slot. Labels that lie far apart share a slot, which each region gives to the nearest.
"""

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, kernel
from ...compiling.threads import in_bands
from ...graph.colouring import assign_slots
from ...graph.geodesic import dijkstra, nearest_source
from ...graph.links import Links, incidence
from ...prompts.form import Prompts
from ...regions.region_graph import Graph
from ...weights import Weights
from .layout import Layout
from .resemblance import PLACE, own_slots

SLOTS = 6

_PRIVATE = (
    2  # slots kept for the likely backgrounds where none is named, since a background must be a candidate everywhere
)
_IN_ORDER = np.arange(SLOTS, dtype=np.int32)
_VOTERS = 128
_SAMPLES = 4096
_PIXELS_PER_REGION = 200  # the work of sharing out the slots, as `in_bands` counts it


def fill_slots(graph: Graph, layout: Layout, prompts: Prompts, unit: float, weights: Weights) -> tuple[Array, Array]:
    """Each label's slot, and each slot's label at every region (slots, regions)."""
    labels, regions = len(prompts.values), len(graph.size)
    if labels <= SLOTS:
        return _IN_ORDER[:labels], own_slots(labels, regions)

    known = prompts.hints.over(prompts.marks.majority(regions))
    lengths = np.sqrt(layout.distance / np.float32(unit)) + np.float32(weights.territory_step)
    territory = nearest_source(graph.links, lengths, known)[0].clip(0).astype(np.uint32)
    neighbouring_labels = incidence(territory.take(graph.ends), labels)
    if prompts.background >= 0:
        claims, private = np.bincount(territory, minlength=labels), 1
        claims[prompts.background] = regions + 1
    else:
        claims, private = _votes(layout.points[PLACE:], known, labels), _PRIVATE
    slot_of = assign_slots(neighbouring_labels, np.argsort(-claims, kind="stable"), SLOTS, private)
    marks = prompts.marks
    owner = np.empty((SLOTS, regions), np.uint32)

    def share_out(start: int, stop: int) -> None:
        for slot in range(start, stop):
            _share_slot(
                graph.links, lengths, known, marks.region, marks.label, slot_of, slot, owner[slot].view(np.int32)
            )

    in_bands(share_out, count=SLOTS, pixels=_PIXELS_PER_REGION * regions)
    return slot_of, owner


@kernel
def _share_slot(
    links: Links, lengths: Array, known: Array, region: Array, label: Array, slot_of: Array, slot: int, owner: Array
) -> None:
    """Give each region the nearest label of a slot, by where each is `known` and where it has marks."""
    first = members = 0
    for own in range(len(slot_of) - 1, -1, -1):
        first = own if slot_of[own] == slot else first
        members += slot_of[own] == slot
    for node in range(len(owner)):
        owner[node] = known[node] if known[node] >= 0 and slot_of[known[node]] == slot else -1
    if members > 1:
        for group in range(len(region)):
            if slot_of[label[group]] == slot:
                owner[region[group]] = label[group]
        dijkstra(links, lengths, owner, empty(len(owner), np.float32))
    for node in range(len(owner)):
        owner[node] = first if owner[node] < 0 else owner[node]


def _votes(appearance: Array, known: Array, labels: int) -> Array:
    """How much of the image looks most like each label."""
    samples = np.flatnonzero(known >= 0)
    samples = samples[:: len(samples) // _SAMPLES + 1]
    if len(samples) == 0:
        return np.zeros(labels, np.intp)
    voters = appearance[:, :: len(known) // _VOTERS + 1]
    gaps = np.sum([(a[:, None] - b) ** 2 for a, b in zip(voters, appearance[:, samples], strict=True)], axis=0)
    return np.bincount(known[samples[gaps.argmin(axis=1)]], minlength=labels)
