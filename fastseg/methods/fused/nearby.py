"""The part of a problem that lies around a stroke, so that a correction costs about what it changes."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import kernel, u32, u64
from ...graph.search import count_hops
from ...prompts.form import ANYWHERE, NO_HINTS, Allowed, Draft, Hints, Marks, Prompts
from ...regions.region_graph import Graph
from .layout import Layout

FIRST_LOOK = 300
"""How many regions to look at, besides a few for each that the stroke crosses."""

WIDENING = 4
"""By which that grows, for as long as the correction reaches the rim."""

_PER_NEWS = 6
_FAR_SAMPLES = 32  # of each label's marks, of its hints and of the frame: they come along as regions with no edges


class Nearby(NamedTuple):
    """A graph, its layout and its prompts, of which only what the clues read is cut down."""

    graph: Graph
    layout: Layout
    prompts: Prompts
    region: Array  # the number of each in the whole graph
    edge: Array  # likewise
    hops: Array  # from the stroke, for each region of the whole graph: from 1 up if it is near
    rim: Array  # the outermost of those


def nearby(graph: Graph, layout: Layout, prompts: Prompts, count: int) -> Nearby:
    """About `count` regions around the news of a draft."""
    draft, marks, hints = prompts.draft, prompts.marks, prompts.hints
    assert draft is not None
    hops = np.zeros(len(graph.size), np.int32)
    last = count_hops(graph.links, draft.news, np.ones(len(hops), bool), count + _PER_NEWS * len(draft.news), hops)
    rim = (hops == (last or -1)).nonzero()[0]
    _add_far_samples(marks.region, marks.label, hops)
    _add_far_samples(hints.region, hints.label, hops)
    _add_far_samples(graph.rim, np.zeros(len(graph.rim), np.int32), hops)

    region = hops.nonzero()[0]
    number = np.full(len(hops), -1)
    number[region] = np.arange(len(region))
    edge, ends = np.empty(len(graph.area) + 1, np.int64), np.empty((2, len(graph.area) + 1), np.uint32)
    edges = _keep_edges(graph.ends, hops, number, edge, ends)
    frame = graph.frame.take(region)
    own_graph = graph._replace(
        size=graph.size.take(region), frame=frame, rim=frame.nonzero()[0], ends=ends[:, :edges].copy()
    )
    own_layout = layout._replace(
        points=layout.points.take(region, axis=1),
        regions=layout.regions.take(region, axis=1),
        cluster=layout.cluster.take(region),
        shade=layout.shade.take(region),
        meaning=layout.meaning and layout.meaning.of(region),
    )
    return Nearby(own_graph, own_layout, _prompts_in(prompts, draft, region, number), region, edge[:edges], hops, rim)


def _prompts_in(prompts: Prompts, draft: Draft, region: Array, number: Array) -> Prompts:
    marks, hints, allowed = prompts.marks, prompts.hints, prompts.allowed
    own = number.take(marks.region)
    kept = (own >= 0).nonzero()[0]
    marks = Marks(own[kept], marks.label[kept], marks.pixels[kept], marks.means.take(kept, axis=1), marks.image)
    if hints is not NO_HINTS:
        kept = np.flatnonzero(number[hints.region] >= 0)
        hints = Hints(number[hints.region[kept]], hints.label[kept], hints.weight[kept])
    if allowed is not ANYWHERE:
        kept = np.flatnonzero(number[allowed.region] >= 0)
        allowed = Allowed(allowed.limited, allowed.label[kept], number[allowed.region[kept]])
    draft = Draft(draft.label[region], draft.facts.take(region, axis=1), number[draft.news], draft.news_label, False)
    return Prompts(prompts.values, prompts.background, marks, hints, allowed, prompts.fences, draft)


@kernel
def _add_far_samples(region: Array, label: Array, hops: Array) -> None:
    """Give -2 hops to some regions of each of two labels, evenly spread, unless they were reached."""
    for own in range(2):
        total = seen = 0
        for at in range(len(label)):
            total += label[at] == own
        for at in range(len(label)):
            if label[at] == own:
                if seen * _FAR_SAMPLES % total < _FAR_SAMPLES and hops[region[at]] == 0:
                    hops[region[at]] = -2
                seen += 1


@kernel
def _keep_edges(ends: Array, hops: Array, number: Array, edge: Array, own_ends: Array) -> int:
    """List the edges between regions that were reached, with the new numbers of their ends."""
    count = u64(0)
    for at in range(ends.shape[1]):
        edge[count] = at
        count += u64(min(hops[ends[0, at]], hops[ends[1, at]]) > 0)
    for side in range(2):
        for at in range(count):
            own_ends[side, at] = u32(number[ends[side, u64(edge[at])]])
    return count
