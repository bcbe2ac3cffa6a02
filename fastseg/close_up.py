"""A prior alone is snapped in a window around its objects. That is quicker, and gives a small object finer cells."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .arrays import Array, Triple, as_codes, as_volume, read_only
from .checks import BoxMap
from .prompts.form import Prompts
from .prompts.prior import Prior, View
from .render.renderer import paint_all
from .render.scores import check_score_count, pixel_scores, score_planes
from .scene import Plan, Scene, prepare

Window = tuple[slice, ...]
"""Along z, y and x."""

_MARGIN = 0.2  # in the widths of the box around the objects,
_LEAST_MARGIN = 8  # and this many pixels more
_NO_REST = 0.5  # below this sum of all probabilities, the rest is the likeliest


class CloseUp(NamedTuple):
    scene: Scene
    prompts: Prompts
    window: Window
    whole: Triple

    def labels(self) -> Array:
        """For the whole image."""
        part = paint_all(self.scene, self.prompts, self.scene.solve(self.prompts).label)
        labels = np.zeros(self.whole, part.dtype)
        labels[self.window] = part
        return labels

    def scores(self) -> Array:
        """Likewise. Outside the window, 0 is certain."""
        scene, prompts = self.scene, self.prompts
        values = score_planes(scene, prompts)
        if prompts.marks.image.shape != self.whole:
            values = np.union1d(values, np.zeros(1, values.dtype))
        check_score_count(len(values), math.prod(self.whole))
        scores = np.zeros((len(values), *self.whole), np.float32)
        scores[0] = 1
        scores[:, *self.window] = pixel_scores(scene, prompts, scene.solve(prompts), values)
        return scores


def close_up(plan: Plan, prior: Prior | None, marks: Array, boxes: BoxMap) -> CloseUp | None:
    """None if there is no `window_for` these prompts, or the method keeps to the whole image."""
    method = plan.method.for_close_ups
    if method is None or (window := window_for(plan, prior, marks, boxes)) is None:
        return None
    whole = as_volume(plan.shape)
    levels = np.ascontiguousarray(plan.levels[window])
    mask = None if plan.mask is None else np.ascontiguousarray(plan.mask[window])
    part = plan._replace(levels=levels, shape=levels.shape[:3], method=method, mask=mask)
    scene = prepare(part, prior, View(tuple(side.start for side in window), whole))
    blank = read_only(as_codes(np.zeros(scene.shape, marks.dtype)))
    return CloseUp(scene, scene.prompts(scene.tally(blank, blank.dtype), blank, {}), window, whole)


def window_for(plan: Plan, prior: Prior | None, marks: Array, boxes: BoxMap) -> Window | None:
    """None unless the prior is the only prompt, leaves its rest to 0, and the choice of regions is open."""
    if prior is None or boxes or plan.regions is not None:
        return None
    codes = as_codes(marks)
    if (codes if plan.mask is None else codes[plan.mask]).any() or (plan.background and plan.background in prior):
        return None
    window = _window_around(prior, as_volume(plan.shape), plan.spacing)
    return window if plan.mask is None or plan.mask[window].any() else None


def _window_around(prior: Prior, whole: Triple, spacing: tuple[float, ...]) -> Window:
    """Outside it, the prior has only its rest."""
    boxes = [_box_of(is_held, whole) for is_held in _supports(prior) if is_held.any()]
    if not boxes:
        return tuple(slice(0, extent) for extent in whole)
    starts, stops = np.min(boxes, axis=0)[:, 0], np.max(boxes, axis=0)[:, 1]
    sides = ((stops - starts) * spacing)[np.greater(whole, 1)]
    width = sides.prod() ** (1 / max(len(sides), 1))
    margins = (_MARGIN * width + _LEAST_MARGIN) / np.array(spacing)
    return tuple(
        slice(max(math.floor(start), 0), min(math.ceil(stop), extent))
        for start, stop, extent in zip(starts - margins, stops + margins, whole, strict=True)
    )


def _supports(prior: Prior) -> Iterator[Array]:
    """Masks, each at its own resolution, outside all of which the rest is the likeliest."""
    if isinstance(prior, np.ndarray):
        yield prior != 0
    else:
        yield from (own if own.dtype == bool else own >= _NO_REST / len(prior) for own in prior.values())


def _box_of(is_held: Array, whole: Triple) -> list[tuple[float, float]]:
    """Where a mask, stretched over the image, starts and stops on each axis. Interpolation reaches half a pixel on."""
    is_held, spans = is_held.reshape(as_volume(is_held.shape)), []
    for extent in whole:
        found, scale = np.flatnonzero(is_held.reshape(len(is_held), -1).any(axis=1)), extent / len(is_held)
        spans.append(((found[0] - 0.5) * scale, (found[-1] + 1.5) * scale))
        is_held = np.logical_or.reduce(is_held[found[0] : found[-1] + 1])
    return spans
