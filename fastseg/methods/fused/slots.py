"""A few candidate labels for each region, so that the default method never costs regions × labels.

A region has one candidate in each slot. Labels that lie far apart share a slot, which each region gives to the nearest.
"""

import numpy as np

from ...arrays import Array
from ...compiling.threads import in_bands
from ...graph.colouring import assign_slots
from ...graph.geodesic import nearest_source
from ...graph.links import incidence
from ...prompts.form import Prompts
from ...regions.region_graph import Graph
from ...weights import Weights
from .layout import Layout
from .resemblance import PLACE

SLOTS = 6

_PRIVATE = 2  # slots kept for the likely backgrounds, which must be candidates everywhere
_VOTERS = 128
_SAMPLES = 4096
_PIXELS_PER_REGION = 200  # the work of sharing out the slots, as `in_bands` counts it


def fill_slots(graph: Graph, layout: Layout, prompts: Prompts, unit: float, weights: Weights) -> tuple[Array, Array]:
    """Each label's slot, and each slot's label at every region (slots, regions)."""
    labels, regions = len(prompts.values), len(graph.size)
    if labels <= SLOTS:
        slot_of = np.arange(labels, dtype=np.int32)
        return slot_of, slot_of.astype(np.uint32).repeat(regions).reshape(labels, regions)

    known = prompts.hints.over(prompts.marks.majority(regions))
    lengths = np.sqrt(layout.distance / np.float32(unit)) + np.float32(weights.territory_step)
    territory = nearest_source(graph.links, lengths, known)[0].clip(0).astype(np.uint32)
    neighbouring_labels = incidence(territory.take(graph.ends), labels)
    votes = _votes(layout.points[PLACE:], known, labels)
    if prompts.background >= 0:
        votes[prompts.background] = np.inf
    slot_of = assign_slots(
        neighbouring_labels, np.argsort(-votes, kind="stable"), SLOTS, _PRIVATE if prompts.background < 0 else 1
    )
    marks = prompts.marks
    marked_slot = slot_of.take(marks.label)
    owner = np.empty((SLOTS, regions), np.uint32)

    def share_out(start: int, stop: int) -> None:
        for slot in range(start, stop):
            members = np.flatnonzero(slot_of == slot)
            owner[slot] = members[0]
            if len(members) > 1:
                sources = np.where(slot_of[known] == slot, known, -1)
                own = marked_slot == slot  # a label that is not the most marked in its region counts too
                sources[marks.region[own]] = marks.label[own]
                nearest, _ = nearest_source(graph.links, lengths, sources)
                np.copyto(owner[slot], nearest, "unsafe", where=nearest >= 0)

    in_bands(share_out, count=SLOTS, pixels=_PIXELS_PER_REGION * regions)
    return slot_of, owner


def _votes(appearance: Array, known: Array, labels: int) -> Array:
    """How much of the image looks most like each label."""
    samples = np.flatnonzero(known >= 0)
    samples = samples[:: len(samples) // _SAMPLES + 1]
    if len(samples) == 0:
        return np.zeros(labels)
    voters = appearance[:, :: len(known) // _VOTERS + 1]
    gaps = np.sum([(a[:, None] - b) ** 2 for a, b in zip(voters, appearance[:, samples], strict=True)], axis=0)
    return np.bincount(known[samples[gaps.argmin(axis=1)]], minlength=labels).astype(float)
