"""Fill in the clues that a draft gives about each candidate, in a zeroed array of (clues, slots, regions)."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import f32, i64, kernel, u32
from ...graph.buckets import group_by
from ...prompts.form import DEPTH, DISPUTE, SCALE, SHARE, SUPPORT, Draft
from .looks import logarithm
from .resemblance import LIKENESS, NEARNESS, Samples, blank_samples, put_sample, resemblance
from .rows import DISPUTED, DRAFT_DEPTH, DRAFT_SCALE, DRAFTED, IS_NEWS, LIKE_NEWS, NEAR_NEWS, NEWS_DEPTH, SUPPORTED

_MOST_NEWS = 48  # samples of each label


class News(NamedTuple):
    """The marks that answer a draft."""

    samples: Samples
    slots: int  # that are compared with them: the first ones


def add_draft(draft: Draft, points: Array, scales: Array, owner: Array, labels: int, out: Array) -> News | None:
    _add_facts(draft.label, draft.facts, owner, out)
    if len(draft.news) == 0:
        return None
    samples, depths = blank_samples(labels, len(draft.news), len(points)), np.empty(labels, np.float32)
    samples = samples.first(_pick_news(draft, points, samples, depths))
    slots = len(owner) if draft.is_rough else 1  # a stroke's label comes first
    _add_news(resemblance(points, scales, owner[:slots], samples), depths, draft.news, draft.news_label, owner, out)
    return News(samples, slots)


@kernel
def _add_facts(label: Array, facts: Array, owner: Array, out: Array) -> None:
    """All but the scale are positive for the label that the draft has there, and negative for the others."""
    share, depth, scale = facts[SHARE], facts[DEPTH], facts[SCALE]
    for slot in range(len(owner)):
        own, sign = owner[slot], out[DRAFTED, slot]
        for region in range(len(label)):
            sign[region] = f32(1) if own[region] == u32(label[region]) else f32(-1)
        for row, fact in ((DISPUTED, DISPUTE), (SUPPORTED, SUPPORT)):
            source, target = facts[fact], out[row, slot]
            for region in range(len(label)):
                target[region] = sign[region] * source[region]
        deep, wide = out[DRAFT_DEPTH, slot], out[DRAFT_SCALE, slot]
        for region in range(len(label)):
            deep[region] = sign[region] * f32(0.7) * logarithm(f32(1) + f32(2) * depth[region])
            wide[region] = f32(0.7) * logarithm(f32(0.5) + scale[region]) - f32(2)
        for region in range(len(label)):
            sign[region] *= f32(4) * share[region] - f32(2)


@kernel
def _pick_news(draft: Draft, points: Array, samples: Samples, depths: Array) -> int:
    """Some of each label's news, evenly spread, and how deep in other labels' pieces it reaches."""
    news, depth = draft.news, draft.facts[DEPTH]
    first, by_label = group_by(draft.news_label.view(np.uint32), len(depths))
    count = i64(0)
    for own in range(len(depths)):
        samples.start[own] = count
        entries = by_label[first[own] : first[own + 1]]
        depths[own] = 0 if len(entries) else -1
        for at in entries:
            depths[own] = max(depths[own], depth[news[at]] * f32(draft.label[news[at]] != own))
        used = min(len(entries), _MOST_NEWS)
        for pick in range(used):
            put_sample(samples, count, points, news[entries[pick * len(entries) // used]], np.float64(1))
            count += 1
    samples.start[-1] = count
    return count


@kernel
def _add_news(found: Array, depths: Array, news: Array, news_label: Array, owner: Array, out: Array) -> None:
    """A label without news, whose depth is -1, keeps its zeros."""
    for slot in range(found.shape[1]):
        own, reached = owner[slot], out[NEWS_DEPTH, slot]
        for region in range(len(own)):
            reached[region] = depths[own[region]]
        likeness, like = found[LIKENESS, slot], out[LIKE_NEWS, slot]
        nearness, near = found[NEARNESS, slot], out[NEAR_NEWS, slot]
        for region in range(len(own)):
            has_news = f32(reached[region] >= 0)
            like[region] = has_news * (f32(3) + f32(0.35) * logarithm(likeness[region] + f32(1e-3)))
            near[region] = has_news * (f32(3.5) + f32(0.35) * logarithm(nearness[region] + f32(1e-3)))
            reached[region] = f32(0.7) * logarithm(f32(1) + max(reached[region], f32(0)) * f32(2))
        for at, region in enumerate(news):
            out[IS_NEWS, slot, region] += f32(3) * f32(own[region] == news_label[at])
