"""Per-pixel scores from a method's beliefs about regions."""

from collections.abc import Callable

import numpy as np

from .kernels.jit import Array
from .kernels.scores import fill_scores
from .limits import MAX_SCORES
from .scene import Scene, Verdict
from .threads import in_bands


def pixel_scores(scene: Scene, verdict: Verdict, paint: Callable[[Verdict], Array]) -> Array:
    """Scores as float32 (planes, z, y, x)."""
    grid, seeds = scene.grid, verdict.seeds
    values = np.unique(np.append(seeds.values, 0) if grid.mask.size else seeds.values).view(np.uint64)
    values.sort()
    if len(values) * seeds.marks.size > MAX_SCORES:
        raise ValueError(
            f"scores would hold {len(values):,} planes of {seeds.marks.size:,} pixels, past the limit of "
            f"{MAX_SCORES:,} values: call segment, or crop the image"
        )
    plane_of = values.searchsorted(seeds.values.view(np.uint64)).astype(np.uint32)
    candidate, weight = verdict.beliefs()
    boxes = np.zeros((len(values), 6), np.int64)
    boxes[:, 3:] = seeds.marks.shape
    for label, box in seeds.boxes.items():
        boxes[plane_of[label]] = box
    belief = (weight / weight.sum(axis=0)).astype(np.float32, order="C")
    scores, (depth, height, _) = np.zeros((len(values), *seeds.marks.shape), np.float32), seeds.marks.shape
    arguments = grid, plane_of.take(candidate), belief, verdict.label < len(seeds.values), values, boxes
    in_bands(
        fill_scores,
        *arguments,
        seeds.marks,
        paint(verdict),
        scores,
        count=depth * height,
        pixels=scores[0].size,
    )
    return scores
