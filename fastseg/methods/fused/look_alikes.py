"""An object is what is connected to its prompts. So its look-alikes are left out, while its holes stay open."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import empty, helper, kernel, zeros
from ...graph.islands import absorb_islands
from ...graph.links import Links
from ...prompts.form import Prompts
from ...regions.frame import frame_owner
from ...regions.region_graph import Graph
from ...weights import Weights
from .ranking import Ranked


def drop_look_alikes(graph: Graph, prompts: Prompts, ranked: Ranked, labels: Array, weights: Weights) -> None:
    """Give each piece of an object that holds none of its prompts to a neighbour."""
    is_named = prompts.background >= 0
    anchored = labels == prompts.background if is_named else _may_stray(graph, prompts, labels, weights)
    _anchor(labels, prompts.marks.region, prompts.marks.label, anchored)
    _anchor(labels, prompts.hints.region, prompts.hints.label, anchored)
    absorb_islands(graph.ends, graph.links, ranked.affinity, labels, anchored)


def _may_stray(graph: Graph, prompts: Prompts, labels: Array, weights: Weights) -> Array:
    """Where no background is named, whether each region's label is a ground, and so may lie apart from its marks.

    A ground reaches from its marks to the frame. If one holds most of the frame, it is the only one.
    """
    marks = prompts.marks
    owner, share = frame_owner(labels, graph.frame, len(prompts.values))
    is_ground = np.zeros(len(prompts.values), bool)
    first = owner if share > weights.ground_share else -1
    _find_grounds(graph.links, graph.frame, labels, marks.region, marks.label, first, is_ground)
    may_stray = is_ground.take(labels)
    if graph.island is not None:  # but not to an island of the mask where it has none
        first_pair = graph.island * np.int64(len(prompts.values))
        may_stray &= np.isin(first_pair + labels, first_pair[marks.region] + marks.label)
    return may_stray


@helper
def _reaches_frame(links: Links, frame: Array, labels: Array, start: int, is_seen: Array, stack: Array) -> bool:
    """Whether a region's piece does. Depth first, since on a ground that soon comes to the frame."""
    stack[0], is_seen[start] = start, True
    size = 1
    while size:
        size -= 1
        region = stack[size]
        if frame[region] > 0:
            return True
        for other in links.neighbour[links.start[region] : links.start[region + 1]]:
            if labels[other] == labels[start] and not is_seen[other]:
                stack[size], is_seen[other] = other, True
                size += 1
    return False


@kernel
def _find_grounds(
    links: Links, frame: Array, labels: Array, region: Array, label: Array, first: int, is_ground: Array
) -> None:
    """The labels whose marked pieces reach the frame. If the `first` does, no others."""
    is_seen, stack = zeros(len(labels), np.bool_), empty(len(labels), np.uint32)
    for only_first in (True, False):
        for group in range(len(region)):
            own, start = label[group], region[group]
            if (own == first) == only_first and labels[start] == own and not (is_ground[own] or is_seen[start]):
                is_ground[own] = _reaches_frame(links, frame, labels, start, is_seen, stack)
        if first >= 0 and is_ground[first]:
            return


@kernel
def _anchor(labels: Array, region: Array, label: Array, anchored: Array) -> None:
    for at in range(len(region)):
        anchored[region[at]] |= labels[region[at]] == label[at]
