"""Scores for a picture that need not equal a fresh result."""

import numpy as np

from ..arrays import Array, read_only
from ..compiling.jit import kernel, u64
from ..compiling.threads import in_bands
from ..graph.buckets import position
from ..regions.runs import VALUE, marked_runs
from ..render.scores import pixel_scores, score_planes
from .learner import Learner
from .proposals import Posed

_MAJORITY = 0.5


def picture_scores(posed: Posed, learner: Learner | None, picture: Array, is_certain: Array) -> Array:
    """A fresh call's scores, or the `learner`'s, in which each pixel's label has changed places with the largest."""
    scene = posed.scene
    shown = np.append(marked_runs(picture)[:, VALUE], picture.min().astype(np.int64)).view(np.uint64)
    if learner is None:
        prompts = scene.prompts(posed.table, posed.marks, posed.boxes)
        values = np.union1d(score_planes(scene, prompts), shown)
        scores = pixel_scores(scene, prompts, scene.solve(prompts), values).reshape(len(values), -1)
    else:
        learnt, shares = learner.shares(posed)
        values = np.union1d(learnt, shown)
        scores = np.zeros((len(values), picture.size), np.float32)
        scores[values.searchsorted(learnt)] = shares.reshape(len(learnt), -1)
    pixels = read_only(picture.reshape(-1)), is_certain.reshape(-1)
    in_bands(put_own_first, values, *pixels, scores, count=picture.size, pixels=scores.size)
    return scores.reshape(-1, *scene.shape)


@kernel
def put_own_first(values: Array, picture: Array, is_certain: Array, scores: Array, start: int, stop: int) -> None:
    own = u64(0)
    for pixel in range(u64(start), u64(stop)):
        if values[own] != picture[pixel]:
            own = u64(position(values, u64(picture[pixel])))
        if is_certain[pixel]:
            for plane in range(len(values)):
                scores[plane, pixel] = 0
            scores[own, pixel] = 1
        elif scores[own, pixel] <= _MAJORITY:
            largest = own
            for plane in range(u64(len(values))):
                largest = plane if scores[plane, pixel] > scores[largest, pixel] else largest
            scores[own, pixel], scores[largest, pixel] = scores[largest, pixel], scores[own, pixel]
