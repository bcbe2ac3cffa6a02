"""Drafts as a source of prompts: a prior, or the picture that a stroke corrects."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, helper, kernel, u64, zeros
from ..graph.union_find import number_pieces
from ..regions.region_graph import Graph
from .boxes import sole_ground, spare_labels
from .form import DEPTH, DISPUTE, DRAFT_FACTS, SCALE, SHARE, SUPPORT, Draft, Hints, Marks, Prompts
from .prior import Sketch

_DEEPEST = 64.0  # region widths, which is the depth too where a draft has no boundary
_GROUND_REACH = 0.7  # how far around an object its ground is sampled, in the object's own widths
_LEAST_REACH = 2.0  # and in regions'


def needs_completing(prompts: Prompts, sketch: Sketch) -> bool:
    """Whether there are labels of which the prior says nothing, besides the ground."""
    lacks_ground = prompts.background >= 0 and prompts.values[prompts.background] not in sketch.values
    return len(prompts.values) > len(sketch.values) + lacks_ground


def add_prior(prompts: Prompts, graph: Graph, sketch: Sketch, found: Array | None) -> Prompts:
    """The prompts with a prior. `found` is each region's value without it, which fills in the labels that it lacks."""
    count, marks = len(prompts.values), prompts.marks
    sketched = set(sketch.values)
    is_sketched = np.array([value in sketched for value in prompts.values.tolist()])
    is_boxed = np.zeros(count, bool)
    is_boxed[prompts.allowed.limited] = True
    is_free = ~is_boxed & (~(is_sketched & sketch.has_rest) | (np.arange(count) == prompts.background))
    ground = sole_ground(is_free, prompts.background)
    spare = spare_labels(graph, marks.majority(len(graph.size)), is_free, ground)

    labels = prompts.labels_of(sketch.value)
    is_rest = (labels < 0) | (labels == ground) | (is_boxed[labels] & ~prompts.allowed.holds(labels))
    labels = np.where(is_rest, spare, labels)
    if found is not None:
        others = prompts.labels_of(found)
        np.copyto(labels, others, where=(others >= 0) & ~is_sketched[others] & (is_rest | is_boxed[others]))

    draft = draft_of(graph, labels, sketch.share, marks, marks.region, marks.label, is_rough=True)
    return prompts._replace(draft=draft, hints=hints_of(draft, prompts, np.ones(count, bool)))


def draft_of(
    graph: Graph, labels: Array, share: Array, marks: Marks, news: Array, news_label: Array, is_rough: bool
) -> Draft:
    facts = np.empty((DRAFT_FACTS, len(labels)), np.float32)
    facts[SHARE] = share
    piece = np.arange(len(labels), dtype=np.uint32)
    count = number_pieces(graph.ends, labels, piece)
    sizes = graph.size, graph.mean_size, 1 / graph.axes
    _measure_depth(graph.ends, graph.length, *sizes, piece, count, facts)
    _weigh_pieces(labels, piece, count, marks.region, marks.label, news, news_label, facts)
    return Draft(labels, facts, news, news_label, is_rough)


def hints_of(draft: Draft, prompts: Prompts, is_wanted: Array) -> Hints:
    """Examples of the wanted labels: surer away from the boundary, and for the ground only around the objects."""
    share, depth, scale = draft.facts[SHARE], draft.facts[DEPTH], draft.facts[SCALE]
    is_far = depth > _GROUND_REACH * scale + _LEAST_REACH
    is_hinted = is_wanted[draft.label] & ~(is_far & (draft.label == prompts.background))
    is_hinted[prompts.marks.region] = False
    regions = is_hinted.nonzero()[0]
    weight = np.square(share[regions]) * np.minimum(depth[regions], np.float32(1.5))
    return Hints(regions, draft.label[regions], weight + np.float32(1e-3))


@helper
def _reach(depth: Array, scale: Array, source: np.uint32, target: np.uint32, length: np.float32) -> None:
    through = depth[source] + length
    scale[target] += (scale[source] - scale[target]) * f32(through < depth[target])  # a branch would be hard to predict
    depth[target] = min(through, depth[target])


@kernel
def _measure_depth(
    ends: Array, lengths: Array, size: Array, mean_size: float, root: float, piece: Array, count: int, facts: Array
) -> None:
    """Fill in DEPTH and SCALE, given each region's connected `piece`.

    Regions and edges come in the order of the pixels, so a sweep down the edges and one back find nearly every way.
    """
    low, high, depth, scale = ends[0], ends[1], facts[DEPTH], facts[SCALE]
    across = zeros(count, np.float32)
    for region in range(len(piece)):
        across[piece[region]] += size[region]
        depth[region] = scale[region] = _DEEPEST
    for own in range(count):
        across[own] = (across[own] / mean_size) ** root

    for edge in range(len(lengths)):
        a, b = low[edge], high[edge]
        if piece[a] != piece[b]:
            for side in (a, b):
                if lengths[edge] < 2 * depth[side]:
                    depth[side] = lengths[edge] / 2
                    scale[side] = min(across[piece[a]], across[piece[b]])
    for edge in range(len(lengths)):
        _reach(depth, scale, low[edge], high[edge], lengths[edge])
    for back in range(len(lengths)):
        last = u64(len(lengths) - 1 - back)
        _reach(depth, scale, high[last], low[last], lengths[last])


@kernel
def _weigh_pieces(
    labels: Array,
    piece: Array,
    count: int,
    marked: Array,
    mark_label: Array,
    news: Array,
    news_label: Array,
    facts: Array,
) -> None:
    """Fill in DISPUTE and SUPPORT."""
    depth = facts[DEPTH]
    deepest, dispute, support = zeros(count, np.float32), zeros(count, np.float32), zeros(count, np.float32)
    for region in range(len(piece)):
        if depth[region] > deepest[piece[region]]:
            deepest[piece[region]] = depth[region]
    for at, region in enumerate(news):
        if news_label[at] != labels[region]:
            own = piece[region]
            dispute[own] = max(dispute[own], f32(0.5) + f32(1.5) * depth[region] / (deepest[own] + f32(1e-6)))
    for at, region in enumerate(marked):
        if mark_label[at] == labels[region]:
            support[piece[region]] = 1
    for region in range(len(piece)):
        facts[DISPUTE, region], facts[SUPPORT, region] = dispute[piece[region]], support[piece[region]]
