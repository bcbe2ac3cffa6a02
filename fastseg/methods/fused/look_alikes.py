"""An object is what is connected to its prompts. So its look-alikes are left out, while its holes stay open."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, helper, kernel, zeros
from ...graph.islands import absorb_islands
from ...graph.links import Links
from ...prompts.form import Prompts
from ...regions.frame import frame_owner
from ...regions.region_graph import Graph
from ...weights import Weights
from .ranking import Ranked


def drop_look_alikes(graph: Graph, prompts: Prompts, ranked: Ranked, labels: Array, weights: Weights) -> None:
    """Give each piece of an object that holds none of its prompts to a neighbour."""
    marks, hints, count = prompts.marks, prompts.hints, len(prompts.values)
    anchored = np.empty(len(labels), bool)
    given = graph.links, graph.frame, labels, marks.region, marks.label, count
    _flag_grounds(*given, prompts.background, weights.ground_share, anchored)
    if prompts.background < 0 and graph.island is not None:  # no ground strays to an island where it has no marks
        first_pair = graph.island * np.int64(count)
        anchored &= np.isin(first_pair + labels, first_pair[marks.region] + marks.label)
    _anchor(labels, marks.region, marks.label, anchored)
    _anchor(labels, hints.region, hints.label, anchored)
    absorb_islands(graph.ends, graph.links, ranked.affinity, labels, anchored)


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


@builder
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
def _flag_grounds(
    links: Links,
    frame: Array,
    labels: Array,
    region: Array,
    label: Array,
    count: int,
    background: int,
    most_share: float,
    flags: Array,
) -> None:
    """Whether each region's label is a ground, and so may lie apart from its marks.

    Where no `background` is named, a ground reaches from its marks to the frame. One that holds most of that is the
    only one.
    """
    is_ground = zeros(count, np.bool_)
    if background >= 0:
        is_ground[background] = True
    else:
        owner, share = frame_owner(labels, frame, count)
        _find_grounds(links, frame, labels, region, label, owner if share > most_share else -1, is_ground)
    for at in range(len(labels)):
        flags[at] = is_ground[labels[at]]


@kernel
def _anchor(labels: Array, region: Array, label: Array, anchored: Array) -> None:
    for at in range(len(region)):
        anchored[region[at]] |= labels[region[at]] == label[at]
