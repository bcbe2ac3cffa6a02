"""What the classifier makes of a canvas, in the mode in which a stroke stands for all that is alike."""

from typing import Any

import numpy as np

from ..alike.applying import labels_in, shares_in, with_marks
from ..alike.fitting import Seen, fit_model
from ..alike.lens import Lens
from ..alike.model import Model
from ..alike.subject import Lesson, Subject
from ..alike.tiles import whole
from ..arrays import Array
from ..checks import BoxMap
from ..prompts.boxes import box_rows
from ..scene import Scene
from .proposals import Posed


class Learner:
    """It keeps the image's features from one stroke to the next."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        grid = scene.grid
        depth, height, width = scene.spacing
        self._subject = Subject(grid.levels, scene.shape, grid.mask if grid.mask.size else None, (depth, height, width))
        self._everywhere = whole(grid.levels.shape[:3])
        self._seen: Seen | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Learner, (self._scene,)

    def labels(self, posed: Posed) -> Array:
        """Like the marks."""
        if len(posed.table) == 0:
            return np.zeros_like(posed.marks)
        if posed.boxes:
            values, shares = self.shares(posed)
            labels = values.astype(posed.marks.dtype)[shares.argmax(axis=0)]
        else:
            labels = labels_in(*self._fit(posed.marks), self._everywhere)
        return with_marks(labels, Lesson(self._subject, posed.marks))

    def shares(self, posed: Posed) -> tuple[Array, Array]:
        """The labels that can result in ascending order, as uint64, and the probabilities of each."""
        if len(posed.table) == 0:
            return np.zeros(1, np.uint64), np.ones((1, *posed.marks.shape), np.float32)
        model, lens = self._fit(posed.marks)
        values, shares = np.sort(model.labels).astype(np.uint64), shares_in(model, lens, self._everywhere)
        _confine(values, shares, posed.boxes)
        total = shares.sum(axis=0)
        is_void = total == 0
        if values[0] and is_void.any():
            values, shares = np.insert(values, 0, 0), np.insert(shares, 0, 0, axis=0)
        shares[0][is_void] = total[is_void] = 1
        shares /= total
        return values, shares

    def _fit(self, marks: Array) -> tuple[Model, Lens]:
        lesson = Lesson(self._subject, marks)
        model, seen = fit_model([("", lambda: lesson)], self._scene.background, self._seen)
        self._seen = seen
        return model, seen.lens


def _confine(values: Array, shares: Array, boxes: BoxMap) -> None:
    """Take away each label's share outside its boxes."""
    for value, share in zip(values.tolist(), shares, strict=True):
        if value in boxes:
            is_inside = np.zeros(share.shape, bool)
            for z0, y0, x0, z1, y1, x1 in box_rows(boxes[value]).tolist():
                is_inside[z0:z1, y0:y1, x0:x1] = True
            share *= is_inside
