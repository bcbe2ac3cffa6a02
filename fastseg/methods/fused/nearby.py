"""The part of a problem that lies around a stroke, so that a correction costs about what it changes."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, full, i64, kernel, u32, u64, zeros
from ...graph.links import Links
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
    last_hop: int  # that of the outermost of those, or 0 if they are all that can be reached


def nearby(graph: Graph, layout: Layout, prompts: Prompts, count: int) -> Nearby:
    """About `count` regions around the news of a draft."""
    draft, marks, hints = prompts.draft, prompts.marks, prompts.hints
    assert draft is not None
    regions, most = len(graph.size), count + _PER_NEWS * len(draft.news)
    hops, number, region = np.zeros(regions, np.int32), np.empty(regions, np.int64), np.empty(regions + 1, np.int64)
    far = marks.region, marks.label, hints.region, hints.label, graph.rim
    kept, last_hop = _look_around(graph.links, draft.news, most, *far, hops, number, region)
    region = region[:kept]

    edge, ends = np.empty(len(graph.area) + 1, np.int64), np.empty(graph.ends.size, np.uint32)
    edges = _keep_edges(graph.ends, hops, number, edge, ends)
    size, frame = graph.size.take(region), graph.frame.take(region)
    rim, _ = _kept(graph.rim, number)
    own_graph = graph._replace(size=size, frame=frame, rim=rim, ends=ends[: 2 * edges].reshape(2, edges))
    own_layout = layout._replace(
        points=layout.points.take(region, axis=1),
        regions=layout.regions.take(region, axis=1),
        cluster=layout.cluster.take(region),
        shade=layout.shade.take(region),
        meaning=layout.meaning and layout.meaning.of(region),
    )
    own_prompts = _prompts_in(prompts, draft, region, number)
    return Nearby(own_graph, own_layout, own_prompts, region, edge[:edges], hops, last_hop)


def _prompts_in(prompts: Prompts, draft: Draft, region: Array, number: Array) -> Prompts:
    marks, hints, allowed = prompts.marks, prompts.hints, prompts.allowed
    own, kept = _kept(marks.region, number)
    marks = Marks(own, marks.label.take(kept), marks.pixels.take(kept), marks.means.take(kept, 1), marks.image)
    if hints is not NO_HINTS:
        own, kept = _kept(hints.region, number)
        hints = Hints(own, hints.label.take(kept), hints.weight.take(kept))
    if allowed is not ANYWHERE:
        own, kept = _kept(allowed.region, number)
        allowed = Allowed(allowed.limited, allowed.label.take(kept), own)
    news = number.take(draft.news)
    draft = Draft(draft.label.take(region), draft.facts.take(region, 1), news, draft.news_label, False)
    return Prompts(prompts.values, prompts.background, marks, hints, allowed, prompts.fences, draft)


def _kept(regions: Array, number: Array) -> tuple[Array, Array]:
    """The new numbers of those of some regions that have one, and where they are in that list."""
    own, places = np.empty(len(regions), np.int64), np.empty(len(regions), np.int64)
    count = _list_kept(regions, number, own, places)
    return own[:count], places[:count]


@kernel
def _list_kept(regions: Array, number: Array, own: Array, places: Array) -> int:
    count = u64(0)
    for at in range(len(regions)):
        own[count], places[count] = number[regions[at]], at
        count += u64(own[count] >= 0)
    return i64(count)


@builder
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
def _look_around(
    links: Links,
    news: Array,
    most: int,
    mark_region: Array,
    mark_label: Array,
    hint_region: Array,
    hint_label: Array,
    rim: Array,
    hops: Array,
    number: Array,
    region: Array,
) -> tuple[int, int]:
    """Fill in the `hops`, list the regions to keep, and `number` them, with -1 for the rest.

    Returns how many there are, and the last hop.
    """
    last_hop = count_hops(links, news, full(len(hops), True, np.bool_), most, hops)
    _add_far_samples(mark_region, mark_label, hops)
    _add_far_samples(hint_region, hint_label, hops)
    _add_far_samples(rim, zeros(len(rim), np.int32), hops)
    count = 0
    for own in range(len(hops)):
        region[u64(count)] = own
        number[own] = count if hops[own] else -1
        count += hops[own] != 0
    return count, last_hop


@kernel
def _keep_edges(ends: Array, hops: Array, number: Array, edge: Array, own_ends: Array) -> int:
    """List the edges between regions that were reached, and then the new numbers of their ends, side after side."""
    count = u64(0)
    for at in range(ends.shape[1]):
        edge[count] = at
        count += u64(min(hops[ends[0, at]], hops[ends[1, at]]) > 0)
    for side in range(2):
        for at in range(count):
            own_ends[u64(side) * count + at] = u32(number[ends[side, u64(edge[at])]])
    return count
