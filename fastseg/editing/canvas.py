"""`Canvas`: marks, labels and history for an editor."""

from typing import NamedTuple, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Array, as_codes, as_int64, from_codes, read_only
from ..checks import Boxes, BoxMap
from ..prompts.runs import FIRST, LENGTH, VALUE, changes_by, marked_runs, reversal, write_runs
from ..prompts.tally import recount_marks
from ..render.renderer import Shown, repaint
from ..scene import Scene
from ..segmenter import Options, Segmenter, segmenter_for
from .brush import Pen, trace
from .history import History

Slices = tuple[slice, ...]

_NO_RUNS = np.empty((0, 3), np.int64)


class _State(NamedTuple):
    """All of a canvas but its two images. An edit ends by replacing it, so that no interrupt leaves half of one."""

    table: Array  # see `tally`
    boxes: BoxMap
    history: History
    shown: Shown | None  # what the labels show, if that is known
    stroking: bool = False  # whether the last edit was a stroke, which the next may extend
    pen: Pen | None = None
    unfinished: Array | None = None  # the changes of an edit that has begun


class Canvas:
    """An image to draw on, whose labels always equal a fresh `segment` of its marks and boxes.

    Every edit solves the region graph afresh, repaints only the pixels near what changed, and returns slices that
    cover each changed label and mark. An edit that fails or is interrupted is made wholly or not at all. A canvas
    serves one thread at a time, and a copy of one is independent of it.

    Parameters
    ----------
    image, **options
        As for `Segmenter`. Or `image` is a `Segmenter`, whose work is shared; the only option then is `background`.
    scribbles, boxes
        What to start from, which is copied. Labels have the dtype of `scribbles`, or uint16 without them.
    history_steps, history_bytes
        The oldest steps to undo are forgotten past either cap.

    Examples
    --------
    >>> import numpy as np, fastseg
    >>> image = np.zeros((60, 80)); image[20:40, 30:50] = 1
    >>> canvas = fastseg.Canvas(image)
    >>> changed = canvas.stroke([(30, 35), (30, 45)], label=2, radius=3)
    >>> int((canvas.labels[changed] == 2).sum())
    400
    >>> changed = canvas.undo()
    >>> bool(canvas.labels.any())
    False
    """

    def __init__(
        self,
        image: ArrayLike | Segmenter,
        scribbles: ArrayLike | None = None,
        *,
        boxes: Boxes | None = None,
        history_steps: int = 1000,
        history_bytes: int = 64 * 2**20,
        **options: Unpack[Options],
    ) -> None:
        history = History(
            checks.check_label("history_steps", history_steps, least=0),
            checks.check_label("history_bytes", history_bytes, least=0),
        )
        self._scene = _scene_of(image, scribbles, options)
        start = np.zeros(self._scene.shape, np.uint16) if scribbles is None else scribbles
        start = checks.check_pixel_map("scribbles", start, self._scene.shape)
        self._dtype = start.dtype
        self._marks = as_codes(start).copy()
        self._labels = np.zeros_like(self._marks)
        table = self._scene.tally(self._marks, self._dtype)
        self._state = _State(table, checks.check_boxes(boxes, self._scene.shape, self._dtype), history, shown=None)
        self._settle()

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        twin._marks = self._marks.copy()
        twin._labels = self._labels.copy()
        return twin

    @property
    def labels(self) -> Array:
        """The result, as a read-only view of the image's shape. It is all 0 while nothing is marked."""
        return self._view(self._labels)

    @property
    def scribbles(self) -> Array:
        """The marks, as a read-only view of the image's shape."""
        return self._view(self._marks)

    @property
    def boxes(self) -> BoxMap:
        """Each boxed label's box, clipped to the image."""
        return dict(self._state.boxes)

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to undo."""
        return bool(self._state.history.done)

    @property
    def can_redo(self) -> bool:
        """Whether there is a step to redo."""
        return bool(self._state.history.undone)

    def stroke(
        self, points: ArrayLike, label: int, radius: float = 4, extend: bool = False, axis: int | None = None
    ) -> Slices:
        """Mark the pixels within `radius` of the line through `points`, clipped to the image. Label 0 erases.

        Points are (row, col), or (slice, row, col) in a volume. There the brush is a disc across `axis`, by default
        the first axis on which all points agree. With `extend`, the stroke goes on from the end of the one just
        drawn, and the two undo as one.
        """
        label = checks.check_label("label", label, self._dtype, least=0)
        extend = extend and self._state.stroking
        runs, pen = trace(points, label, radius, axis, self._scene.shape, self._state.pen if extend else None)
        return self._edit(runs, self._state.boxes, extend=extend, stroking=True, pen=pen)

    def box(self, label: int, box: ArrayLike | None) -> Slices:
        """Keep `label` to the half-open (top, left, bottom, right), or six numbers in a volume. None removes it."""
        label = checks.check_label("label", label, self._dtype)
        others = {other: corners for other, corners in self._state.boxes.items() if other != label}
        own = {} if box is None else checks.check_boxes({label: box}, self._scene.shape, self._dtype)
        return self._edit(_NO_RUNS, others | own)

    def lock(self, label: int) -> Slices:
        """Turn the pixels that now have `label` into marks, so that later strokes cannot take them."""
        label = checks.check_label("label", label, self._dtype)
        self._settle()
        runs = marked_runs(self._labels)
        return self._edit(runs[runs[:, VALUE] == as_int64(label)], self._state.boxes)

    def undo(self) -> Slices:
        """Take back the last step, if there is one."""
        history = self._state.history
        if not history.done:
            return self._slices([])
        step = history.done[-1]
        changes = self._changes_by(reversal(np.concatenate(step.changes)))
        return self._apply(changes, step.boxes_before, history.after_undo())

    def redo(self) -> Slices:
        """Repeat the last step undone, if there is one."""
        history = self._state.history
        if not history.undone:
            return self._slices([])
        step = history.undone[-1]
        self._settle()
        return self._apply(np.concatenate(step.changes), step.boxes_after, history.after_redo())

    def _changes_by(self, runs: Array) -> Array:
        self._settle()
        return changes_by(self._marks.reshape(-1), runs)

    def _edit(
        self, runs: Array, boxes: BoxMap, extend: bool = False, stroking: bool = False, pen: Pen | None = None
    ) -> Slices:
        changes = self._changes_by(runs)
        history = self._state.history.after_edit(changes, self._state.boxes, boxes, extend)
        return self._apply(changes, boxes, history, stroking, pen)

    def _apply(
        self, changes: Array, boxes: BoxMap, history: History, stroking: bool = False, pen: Pen | None = None
    ) -> Slices:
        """Change the marks and the boxes, and update the labels. Returns the slices to redraw."""
        scene, before = self._scene, self._state
        if len(changes) == 0 and boxes == before.boxes:
            self._state = _State(before.table, boxes, history, before.shown, stroking, pen)
            return self._slices([])
        table, touched = recount_marks(scene.grid, len(scene.graph.size), before.table, changes)
        try:
            self._state = before._replace(unfinished=changes)
            write_runs(self._marks.reshape(-1), changes)
            prompts = scene.prompts(table, read_only(self._marks), boxes)
            labels = scene.solve(prompts).label
            self._state = before._replace(unfinished=changes, shown=None)
            shown, corners = repaint(scene, prompts, labels, before.shown, touched, self._labels)
            self._state = _State(table, boxes, history, shown, stroking, pen)
        finally:
            self._settle()
        if len(changes) and scene.grid.mask.size:  # marks outside the mask change no label, yet must be drawn
            corners += self._corners(changes)
        return self._slices(corners)

    def _settle(self) -> None:
        """Take back an unfinished edit. Should this be interrupted too, the next use of the images does it again."""
        if self._state.unfinished is not None:
            write_runs(self._marks.reshape(-1), reversal(self._state.unfinished))
            self._state = self._state._replace(unfinished=None)
        if self._state.shown is None:
            prompts = self._scene.prompts(self._state.table, read_only(self._marks), self._state.boxes)
            labels = self._scene.solve(prompts).label
            shown, _ = repaint(self._scene, prompts, labels, None, np.ones(len(labels), bool), self._labels)
            self._state = self._state._replace(shown=shown)

    def _corners(self, changes: Array) -> list[list[int]]:
        firsts = changes[:, FIRST]
        ends = np.unravel_index([firsts, firsts + changes[:, LENGTH] - 1], self._marks.shape)
        return [[along.min() for along in ends], [along.max() + 1 for along in ends]]

    def _slices(self, corners: list[list[int]]) -> Slices:
        spans = [slice(int(min(along)), int(max(along))) for along in zip(*(corners or [[0, 0, 0]]), strict=True)]
        return tuple(spans[-len(self._scene.shape) :])

    def _view(self, codes: Array) -> Array:
        self._settle()
        return read_only(from_codes(codes, self._dtype).reshape(self._scene.shape))


def _scene_of(image: ArrayLike | Segmenter, scribbles: ArrayLike | None, options: Options) -> Scene:
    if not isinstance(image, Segmenter):
        return segmenter_for(image, scribbles, options).scene
    if fixed := options.keys() - {"background"}:
        raise TypeError(f"{min(fixed)} cannot be given with a Segmenter, which is prepared already: pass it to that")
    return image.scene._replace(background=checks.check_background(options.get("background", image.scene.background)))
