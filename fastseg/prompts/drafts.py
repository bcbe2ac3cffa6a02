"""Drafts as a source of prompts: a prior, or the picture that a stroke corrects."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, helper, kernel, u64, zeros
from ..graph.links import add_gaps
from ..graph.union_find import pieces
from ..regions.region_graph import Graph
from .boxes import sole_ground, spare_labels
from .form import Draft, Hints, Prompts
from .prior import Sketch

DEEPEST = 64.0
"""In region widths. It is the depth too where a draft has no boundary."""

_GROUND_REACH = 0.7  # how far around an object its ground is sampled, in the object's own widths
_LEAST_REACH = 2.0  # and in regions'


def needs_completing(prompts: Prompts, sketch: Sketch) -> bool:
    """Whether there are labels of which the prior says nothing, besides the ground."""
    return len(prompts.values) - len(sketch.values) > (
        prompts.background >= 0 and prompts.values[prompts.background] not in sketch.values
    )


def add_prior(prompts: Prompts, graph: Graph, sketch: Sketch, found: Array | None) -> Prompts:
    """The prompts with a prior. `found` is each region's value without it, which fills in the labels that it lacks."""
    count, marks = len(prompts.values), prompts.marks
    is_sketched = np.isin(prompts.values, sketch.values)
    is_boxed = np.zeros(count, bool)
    is_boxed[prompts.allowed.limited] = True
    is_free = ~is_boxed & (~(is_sketched & sketch.has_rest) | (np.arange(count) == prompts.background))
    ground = sole_ground(is_free, prompts.background)
    spare = spare_labels(graph, marks.majority(len(graph.size)), is_free, ground)

    labels = prompts.labels_of(sketch.value)
    is_rest = (labels < 0) | (labels == ground)
    if is_boxed.any():
        is_rest |= is_boxed[labels] & ~prompts.allowed.holds(labels)
    labels = np.where(is_rest, spare, labels)
    if found is not None:
        others = prompts.labels_of(found)
        np.copyto(labels, others, where=(others >= 0) & ~is_sketched[others] & (is_rest | is_boxed[others]))

    draft = draft_of(graph, labels, sketch.share, marks.region, marks.label, is_rough=True)
    return prompts._replace(draft=draft, hints=hints_of(draft, prompts, np.ones(count, bool)))


def draft_of(graph: Graph, labels: Array, share: Array, news: Array, news_label: Array, is_rough: bool) -> Draft:
    piece, count = pieces(graph.ends, labels)
    depth, scale = np.empty((2, len(labels)), np.float32)
    sizes = graph.size, graph.mean_size, 1 / graph.axes
    _measure_depth(graph.ends, graph.place, graph.place_width, *sizes, piece, count, depth, scale)
    return Draft(labels, share, piece, depth, scale, news, news_label, is_rough)


def hints_of(draft: Draft, prompts: Prompts, is_wanted: Array) -> Hints:
    """Examples of the wanted labels: surer away from the boundary, and for the ground only around the objects."""
    is_far = draft.depth > _GROUND_REACH * draft.scale + _LEAST_REACH
    is_hinted = is_wanted[draft.label] & ~(is_far & (draft.label == prompts.background))
    is_hinted[prompts.marks.region] = False
    regions = is_hinted.nonzero()[0]
    weight = np.square(draft.share[regions]) * np.minimum(draft.depth[regions], np.float32(1.5))
    return Hints(regions, draft.label[regions], weight + np.float32(1e-3))


@helper
def _reach(depth: Array, scale: Array, source: np.uint32, target: np.uint32, length: np.float32) -> None:
    through = depth[source] + length
    scale[target] = scale[source] if through < depth[target] else scale[target]
    depth[target] = min(through, depth[target])


@kernel
def _measure_depth(
    ends: Array,
    place: Array,
    width: float,
    size: Array,
    mean_size: float,
    root: float,
    piece: Array,
    count: int,
    depth: Array,
    scale: Array,
) -> None:
    """Fill in how far each region is from a boundary, and how wide the smaller `piece` there is, in region widths.

    Regions and edges come in the order of the pixels, so a sweep down the edges and one back find nearly every way.
    """
    low, high = ends[0], ends[1]
    across = zeros(count, np.float32)
    for region in range(len(piece)):
        across[piece[region]] += size[region]
        depth[region] = scale[region] = DEEPEST
    for own in range(count):
        across[own] = (across[own] / mean_size) ** root
    lengths = zeros(len(low), np.float32)
    add_gaps(place, ends, True, lengths)
    for edge in range(len(lengths)):
        lengths[edge] = np.sqrt(lengths[edge]) / f32(width)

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
