"""Per-pixel scores from a method's beliefs about regions."""

import numpy as np

from .kernels.jit import Array
from .kernels.scores import Beliefs, fill_scores
from .limits import MAX_SCORES
from .painter import paint_all
from .scene import Scene, Verdict
from .threads import in_bands


def pixel_scores(scene: Scene, verdict: Verdict) -> Array:
    """Scores as float32 (planes, z, y, x)."""
    grid, seeds = scene.grid, verdict.seeds
    values = np.unique((verdict.values if grid.mask.size else seeds.values).view(np.uint64))
    if len(values) * seeds.marks.size > MAX_SCORES:
        raise ValueError(
            f"scores would hold {len(values):,} planes of {seeds.marks.size:,} pixels, past the limit of "
            f"{MAX_SCORES:,} values: call segment, or crop the image"
        )
    plane_of = values.searchsorted(seeds.values.view(np.uint64)).astype(np.uint32)
    boxes = np.zeros((len(values) if seeds.boxes else 0, 6), np.int64)
    boxes[:, 3:] = seeds.marks.shape
    for label, box in seeds.boxes.items():
        boxes[plane_of[label]] = box
    # The extra row is for outside the mask. Like an island with no marks, it believes in nothing but 0.
    candidate, belief = verdict.beliefs()
    size = len(verdict.label) + 1, len(candidate)
    plane, weight = np.zeros(size, np.uint32), np.zeros(size, np.float32)
    plane[:-1], weight[:-1] = plane_of.take(candidate).T, (belief / belief.sum(axis=0)).T
    weight[:-1][verdict.label == len(seeds.values)] = 0
    scores, (depth, height, _) = np.zeros((len(values), *seeds.marks.shape), np.float32), seeds.marks.shape
    arguments = grid, Beliefs(plane, weight, values, boxes), seeds.marks, paint_all(scene, verdict), scores
    in_bands(fill_scores, *arguments, count=depth * height, pixels=2 * seeds.marks.size)
    return scores
