"""Scores for a picture that need not equal a fresh result."""

import numpy as np

from ..arrays import Array
from ..prompts.runs import VALUE, marked_runs
from ..render.scores import pixel_scores, score_planes
from .proposals import Posed


def picture_scores(posed: Posed, picture: Array, is_certain: Array) -> Array:
    """A fresh call's scores, in which each pixel's own label has changed places with the largest."""
    scene = posed.scene
    prompts = scene.prompts(posed.table, posed.marks, posed.boxes)
    shown = np.append(marked_runs(picture)[:, VALUE], picture.min().astype(np.int64))
    values = np.union1d(score_planes(scene, prompts), shown.view(np.uint64))
    scores = pixel_scores(scene, prompts, scene.solve(prompts), values).reshape(len(values), -1)

    own = values.searchsorted(picture.reshape(-1))
    largest, held = scores.max(axis=0), np.take_along_axis(scores, own[None], axis=0)[0]
    pixels = np.flatnonzero(held < largest)
    scores[scores[:, pixels].argmax(axis=0), pixels] = held[pixels]
    scores[own[pixels], pixels] = largest[pixels]

    pixels = np.flatnonzero(is_certain)
    scores[:, pixels] = 0
    scores[own[pixels], pixels] = 1
    return scores.reshape(-1, *scene.shape)
