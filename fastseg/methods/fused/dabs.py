"""A dab that looks just like what surrounds it is no slip, since no stroke led there. The user means it."""

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, full, kernel, u32, zeros
from ...graph.links import Links
from ...graph.union_find import find, singletons, union
from ...prompts.form import Marks
from ...regions.region_graph import Graph

_ALIKE = 2.0  # spreads from its region's colour
_ROUNDING = 1e-2


def heed_dabs(graph: Graph, marks: Marks, count: int, labels: Array) -> None:
    """Give its regions to a stroke that won none, though others of its label did, where it is alone and like them."""
    _heed_dabs(graph.links, graph.means, graph.spread, marks.region, marks.label, marks.means, count, labels)


@kernel
def _heed_dabs(
    links: Links, means: Array, spread: Array, region: Array, label: Array, mark_means: Array, count: int, labels: Array
) -> None:
    is_candidate, has_any = zeros(len(region), np.bool_), False
    for group, own in enumerate(region):
        is_alone = (group == 0 or region[group - 1] != own) and (group + 1 == len(region) or region[group + 1] != own)
        if is_alone and labels[own] != label[group]:
            square = f32(0)
            for c in range(3, len(means)):
                square += (mark_means[c, group] - means[c, own]) ** 2
            is_candidate[group] = np.sqrt(square) <= _ALIKE * spread[own] + _ROUNDING
            has_any |= is_candidate[group]
    if not has_any:
        return

    first_group = full(len(labels), len(region), np.uint32)
    for group in range(len(region) - 1, -1, -1):
        first_group[region[group]] = group
    stroke = singletons(len(region))
    for group, own in enumerate(region):
        for neighbour in links.neighbour[links.start[own] : links.start[own + 1]]:
            other = first_group[neighbour]
            while other < len(region) and region[other] == neighbour:
                if label[other] == label[group]:
                    union(stroke, u32(group), u32(other))
                other = u32(other + 1)

    stroke_won, label_won = zeros(len(region), np.bool_), zeros(count, np.bool_)
    for group, own in enumerate(region):
        if labels[own] == label[group]:
            stroke_won[find(stroke, u32(group))] = label_won[label[group]] = True

    for group, own in enumerate(region):
        if is_candidate[group] and label_won[label[group]] and not stroke_won[find(stroke, u32(group))]:
            labels[own] = label[group]
