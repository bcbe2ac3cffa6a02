"""Scores for each pixel: the band's along the boundaries, less sure where the method is unsure of the region."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, helper, kernel, u64
from ..compiling.threads import in_bands
from ..graph.buckets import position
from ..limits import MAX_SCORES
from ..methods.base import Solution
from ..prompts.form import Prompts
from ..regions.grid import Grid, find_box
from ..scene import Scene
from .band import Doubts
from .renderer import paint_softly

_NO_BELIEF = 1e-12  # as in a label whose boxes are elsewhere, and need no search
_UNDER_HALF = 0.499  # the most that a pixel doubts its label, whose score is thus the largest


class Beliefs(NamedTuple):
    """Region r believes in plane[r, slot] of the scores by weight[r, slot]."""

    plane: Array
    weight: Array
    values: Array  # of the planes, ascending
    first_box: Array  # of each plane, or -1
    box_plane: Array  # ascending
    boxes: Array


def score_planes(scene: Scene, prompts: Prompts) -> Array:
    """The values that can result, as ascending uint64."""
    return np.unique((prompts.painted_values() if scene.grid.mask.size else prompts.values).view(np.uint64))


def check_score_count(planes: int, pixels: int) -> None:
    if planes * pixels > MAX_SCORES:
        raise ValueError(
            f"scores would hold {planes:,} planes of {pixels:,} pixels, past the limit of "
            f"{MAX_SCORES:,} values: call segment, or crop the image"
        )


def pixel_scores(scene: Scene, prompts: Prompts, solution: Solution, values: Array) -> Array:
    """Scores as float32 (planes, z, y, x), for `values` that hold the `score_planes`."""
    marks = prompts.marks.image
    check_score_count(len(values), marks.size)
    beliefs = _beliefs_in_planes(prompts, solution, values)
    labels, doubts = paint_softly(scene, prompts, solution.label)
    scores = np.zeros((len(values), *marks.shape), np.float32)
    rows = marks.shape[0] * marks.shape[1]
    in_bands(fill_scores, scene.grid, beliefs, doubts, marks, labels, scores, count=rows, pixels=2 * marks.size)
    return scores


def _beliefs_in_planes(prompts: Prompts, solution: Solution, values: Array) -> Beliefs:
    plane_of = values.searchsorted(prompts.values.view(np.uint64)).astype(np.uint32)
    box_plane = plane_of[:0] if prompts.fences is None else plane_of[prompts.fences.label]
    boxes = np.empty((0, 6), np.int64) if prompts.fences is None else prompts.fences.box
    first_box = np.full(len(values), -1)
    boxed, firsts = np.unique(box_plane, return_index=True)
    first_box[boxed] = firsts

    regions = len(solution.label)
    no_beliefs = np.empty((0, regions), np.uint32), np.empty((0, regions))
    candidate, belief = no_beliefs if solution.beliefs is None else solution.beliefs()
    # The extra row is for outside the mask. Like an island with no prompts, it believes in nothing but 0.
    plane = np.zeros((regions + 1, len(candidate)), np.uint32)
    weight = np.zeros(plane.shape, np.float32)
    plane[:-1] = plane_of.take(candidate).T
    weight[:-1] = (belief / belief.sum(axis=0)).T
    weight[:-1][solution.label == len(prompts.values)] = 0
    return Beliefs(plane, weight, values, first_box, box_plane, boxes)


@helper
def _is_rival(beliefs: Beliefs, plane: int, own: int, z: int, y: int, x: int) -> bool:
    first = beliefs.first_box[plane]
    return plane != own and (first < 0 or find_box(beliefs.box_plane, beliefs.boxes, first, z, y, x) >= 0)


@kernel
def fill_scores(
    grid: Grid, beliefs: Beliefs, doubts: Doubts, marks: Array, labels: Array, scores: Array, start: int, stop: int
) -> None:
    """Fill some rows of zeroed `scores`.

    The band's rival keeps its share. What lead the pixel's own label has over it shrinks as far as its region believes
    in other labels. Marks, and pixels outside the mask, are certain.
    """
    _, height, width = labels.shape
    deep, tall, wide = grid.cell
    own = rival = u64(0)
    for row in range(start, stop):
        z, y = divmod(row, height)
        regions = grid.regions[z // deep, y // tall]
        for cx in range(len(regions)):
            region = regions[cx]
            for at in range(cx * wide, min((cx + 1) * wide, width)):
                x = u64(at)
                if beliefs.values[own] != labels[z, y, x]:
                    own = u64(position(beliefs.values, u64(labels[z, y, x])))
                if marks[z, y, x] != 0 or (grid.mask.size > 0 and not grid.mask[z, y, x]):
                    scores[own, z, y, x] = 1
                    continue
                near = min(doubts.share[z, y, x], f32(_UNDER_HALF))
                if near > 0:
                    if beliefs.values[rival] != doubts.rival[z, y, x]:
                        rival = u64(position(beliefs.values, u64(doubts.rival[z, y, x])))
                    near *= f32(_is_rival(beliefs, rival, own, z, y, at))
                    scores[rival, z, y, x] = near
                others = f32(0)
                for slot in range(beliefs.plane.shape[1]):
                    weight = beliefs.weight[region, slot]
                    if weight > _NO_BELIEF and _is_rival(beliefs, u64(beliefs.plane[region, slot]), own, z, y, at):
                        others += weight
                unsure = (f32(1) - f32(2) * near) * min(others, f32(_UNDER_HALF))
                if others > 0:
                    per_belief = unsure / others
                    for slot in range(beliefs.plane.shape[1]):
                        plane, weight = u64(beliefs.plane[region, slot]), beliefs.weight[region, slot]
                        if weight > _NO_BELIEF and _is_rival(beliefs, plane, own, z, y, at):
                            scores[plane, z, y, x] += per_belief * weight
                scores[own, z, y, x] = f32(1) - near - unsure
