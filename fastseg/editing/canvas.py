"""`Canvas`: marks, labels and history for an editor."""

import copy
import os
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, Unpack

import numpy as np
from numpy.typing import ArrayLike

from .. import checks
from ..arrays import Array, as_codes, from_codes, read_only
from ..checks import Box, Boxes
from ..prompts.prior import GivenPrior, Prior
from ..regions.runs import VALUE
from ..scene import Plan, Scene
from ..segmenter import Options, Segmenter, check_prompts, plan_for
from .areas import differences, whole_area
from .edit import Easel, Edit, first_picture
from .history import History, Setup
from .holdings import pick_witnesses
from .journal import Brush, Journal, Slices, State
from .learner import Learner
from .locks import NO_LOCKS, Locks, check_slices
from .proposals import Posed
from .scores import picture_scores
from .sheet import undoing

if TYPE_CHECKING:
    from .saved import Saved


class Canvas:
    """An image to draw on, on which an edit keeps the work that is finished.

    A stroke only gives pixels to its own label, and only pixels connected to it: docs/canvas.md has all the rules.
    Every edit returns slices that cover each changed label and mark. One that fails or is interrupted is made wholly
    or not at all. A canvas serves one thread at a time, and a copy of one is independent of it.

    Parameters
    ----------
    image, **options
        As for `Segmenter`. Or `image` is a `Segmenter`, whose work is shared; the only option then is `background`.
    scribbles, boxes, prior
        What to start from, as for `segment`, which is copied. Labels have the dtype of `scribbles`, or else uint16.
    local : bool
        If False, the labels always equal a fresh `segment` of the prompts, locks and paint aside.
    alike : bool
        The mode to start in: see the property.
    names : {label: str}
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
        prior: GivenPrior | None = None,
        local: bool = True,
        alike: bool = False,
        names: Mapping[int, str] | None = None,
        history_steps: int = 1000,
        history_bytes: int = 64 * 2**20,
        **options: Unpack[Options],
    ) -> None:
        history = History(
            checks.check_label("history_steps", history_steps, least=0),
            checks.check_label("history_bytes", history_bytes, least=0),
        )
        local, alike = _check_switch("local", local), _check_switch("alike", alike)
        self.names = {} if names is None else names
        source = _source_of(image, scribbles, options)
        marks, clipped, rough = check_prompts(scribbles, boxes, prior, source.shape, least=np.uint16)
        self._dtype = marks.dtype
        scene = source.with_prior(copy.deepcopy(rough))
        easel = Easel(scene, pick_witnesses(scene.grid, scene.graph), local, Learner(scene))
        sheet, standing = first_picture(easel, as_codes(marks).copy(), marks.dtype, Setup(clipped, NO_LOCKS, alike))
        self._journal = Journal(easel, sheet, State(standing, history))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, _journal=self._journal.copy(), _names=self.names.copy())
        return twin

    @property
    def labels(self) -> Array:
        """The result, as a read-only view of the image's shape. It is all 0 while nothing is marked."""
        return self._view(self._journal.sheet().labels)

    @property
    def scribbles(self) -> Array:
        """The marks, as a read-only view of the image's shape."""
        return self._view(self._journal.sheet().marks)

    @property
    def painted(self) -> Array:
        """Whether each pixel's label is from `paint`, as a read-only view."""
        return read_only(self._journal.sheet().painted.view(bool).reshape(self.scene.shape))

    @property
    def boxes(self) -> dict[int, Box | list[Box]]:
        """Each boxed label's box as a tuple, or its several as a list. They are clipped to the image."""
        boxes = self._journal.state.standing.setup.boxes
        return {label: own[0] if len(own) == 1 else list(own) for label, own in boxes.items()}

    @property
    def prior(self) -> Prior | None:
        """The prior that the canvas started from, read-only."""
        prior = self.scene.prior
        if isinstance(prior, dict):
            return {label: read_only(own) for label, own in prior.items()}
        return None if prior is None else read_only(prior)

    @property
    def locked(self) -> tuple[int, ...]:
        """The locked labels."""
        return tuple(sorted(self._locks.labels))

    @property
    def locked_slices(self) -> dict[int, tuple[int, ...]]:
        """The indices of the locked slices, for each axis that has any."""
        pairs = sorted(self._locks.slices)
        return {axis: tuple(index for own, index in pairs if own == axis) for axis in dict(pairs)}

    @property
    def names(self) -> dict[int, str]:
        """A name for some labels. They are saved, but are no part of the history."""
        return self._names

    @names.setter
    def names(self, names: Mapping[int, str]) -> None:
        self._names = checks.check_names(names)

    @property
    def alike(self) -> bool:
        """Whether a stroke teaches a class, as for `classify`, in place of picking an object.

        Changing it is an edit, which solves afresh. Locks and paint hold.
        """
        return self._journal.state.standing.setup.is_alike

    @alike.setter
    def alike(self, alike: bool) -> None:
        is_alike = _check_switch("alike", alike)
        if is_alike != self.alike:
            self._journal.step(lambda edit: edit.switch(is_alike))

    @property
    def scene(self) -> Scene:
        """The prepared image, with its options: see `Segmenter.scene`."""
        return self._journal.easel.scene

    @property
    def can_undo(self) -> bool:
        """Whether there is a step to undo."""
        return bool(self._journal.state.history.done)

    @property
    def can_redo(self) -> bool:
        """Whether there is a step to redo."""
        return bool(self._journal.state.history.undone)

    def stroke(
        self, points: ArrayLike, label: int, radius: float = 4, extend: bool = False, axis: int | None = None
    ) -> Slices:
        """Mark the pixels within `radius` of the line through `points`, clipped to the image. Label 0 erases.

        Points are (row, col), or (slice, row, col) in a volume. There the brush is a disc across `axis`, by default
        the first axis on which all points agree. With `extend`, the stroke goes on from the end of the one just
        drawn, and the two are judged and undone as one.
        """
        return self._journal.drag(Brush(Edit.mark, self._label(label, least=0)), points, radius, extend, axis)

    def preview(
        self, points: ArrayLike, label: int, radius: float = 4, extend: bool = False, axis: int | None = None
    ) -> tuple[Slices, Array]:
        """The slices that `stroke` would return, and the labels that it would leave there. It changes nothing."""
        brush = Brush(Edit.mark, self._label(label, least=0))
        where, labels = self._journal.try_drag(brush, points, radius, extend, axis)
        return where, from_codes(labels, self._dtype)

    def paint(
        self, points: ArrayLike, label: int, radius: float = 4, extend: bool = False, axis: int | None = None
    ) -> Slices:
        """Give a label, or 0, to the pixels that `stroke` would mark and no others. The method learns nothing."""
        return self._journal.drag(Brush(Edit.paint, self._label(label, least=0)), points, radius, extend, axis)

    def mark(self, scribbles: ArrayLike) -> Slices:
        """Take over whatever marks differ from the canvas's own, as one edit with the rules of `stroke`."""
        given = checks.check_pixel_map("scribbles", scribbles, self.scene.shape)
        for extreme in (given.min(), given.max()):
            checks.check_label("a label in scribbles", extreme, self._dtype, least=0)
        own = self._journal.sheet().marks
        everywhere = whole_area(own.shape)
        runs = differences(as_codes(given.astype(self._dtype, copy=False)), own, everywhere)[:, : VALUE + 1].copy()
        return self._journal.step(lambda edit: edit.mark(runs))

    def box(self, label: int, box: ArrayLike | None) -> Slices:
        """Keep `label` to the half-open (top, left, bottom, right), or six numbers in a volume, or a list of such.

        It replaces the label's boxes. None removes them.
        """
        label = self._label(label)
        own = {} if box is None else checks.check_boxes({label: box}, self.scene.shape, self._dtype)
        return self._journal.step(lambda edit: edit.box(label, own.get(label, ())))

    def remove(self, label: int) -> Slices:
        """Take away a label's marks, boxes and paint, and give its pixels to the others.

        A label of the prior is locked too, so that it does not come back.
        """
        label = self._label(label)
        return self._journal.step(lambda edit: edit.remove(label))

    def lock(self, label: int) -> Slices:
        """Freeze a label, so that no pixel joins or leaves it."""
        return self._set_locks(self._locks._replace(labels=self._locks.labels | {self._label(label)}))

    def unlock(self, label: int) -> Slices:
        """Let a label change again."""
        return self._set_locks(self._locks._replace(labels=self._locks.labels - {self._label(label)}))

    def lock_slices(self, indices: ArrayLike, axis: int = 0) -> Slices:
        """Freeze some slices of a volume."""
        slices = self._locks.slices | check_slices(indices, axis, self.scene.shape)
        return self._set_locks(self._locks._replace(slices=slices))

    def unlock_slices(self, indices: ArrayLike, axis: int = 0) -> Slices:
        """Let some slices change again."""
        slices = self._locks.slices - check_slices(indices, axis, self.scene.shape)
        return self._set_locks(self._locks._replace(slices=slices))

    def resolve(self) -> Slices:
        """Solve afresh from all the prompts, as one step to undo. Locks and paint hold."""
        return self._journal.step(Edit.resolve)

    def undo(self) -> Slices:
        """Take back the last step, if there is one."""
        history = self._journal.state.history
        if not history.done:
            return self._nowhere
        step = history.done[-1]
        return self._journal.replay(undoing(step.writes), step.before, history.after_undo())

    def redo(self) -> Slices:
        """Repeat the last step undone, if there is one."""
        history = self._journal.state.history
        if not history.undone:
            return self._nowhere
        step = history.undone[-1]
        return self._journal.replay(step.writes, step.after, history.after_redo())

    def scores(self) -> Array:
        """Each label's confidence, as `Segmenter.scores` gives it, with a plane too for any other label that shows.

        The largest score is that of the pixel's label. Painted and locked pixels are certain.
        """
        sheet, standing = self._journal.sheet(), self._journal.state.standing
        posed = Posed(self.scene, standing.table, read_only(sheet.marks), standing.setup.boxes, standing.roster)
        learner = self._journal.easel.learner if self.alike else None
        return picture_scores(posed, learner, sheet.labels, sheet.painted | self._journal.locked_pixels())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all but the image and the history to an `.npz` file, which is replaced wholly or not at all."""
        from .saved import write_saved

        write_saved(path, self.contents())

    def contents(self) -> "Saved":
        """What `save` writes. Its arrays are views, which later edits change."""
        from .saved import Saved, options_of

        history = self._journal.state.history
        own = {
            "local": self._journal.easel.is_local,
            "alike": self.alike,
            "history_steps": history.most_steps,
            "history_bytes": history.most_bytes,
        }
        return Saved(
            scribbles=self.scribbles,
            boxes=self.boxes,
            names=checks.check_names(self.names),
            options=options_of(self.scene) | own,
            prior=self.prior,
            labels=self.labels,
            painted=self.painted,
            locked=self.locked,
            locked_slices=self.locked_slices,
            thumbnail=self._thumbnail,
        )

    @classmethod
    def load(cls, path: str | os.PathLike[str], image: ArrayLike | Segmenter, **options: Any) -> Self:
        """The canvas that was saved, with the same picture. `options` replace its own, from the next edit on.

        >>> import fastseg, pathlib, skimage.data, tempfile
        >>> image = skimage.data.coffee()
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "coffee.npz")
        ...     fastseg.Canvas(image, boxes={2: (10, 70, 395, 490)}).save(path)
        ...     fastseg.Canvas.load(path, image).boxes
        {2: (10, 70, 395, 490)}
        """
        from .saved import check_image_of, options_for, read_saved

        saved = read_saved(path)
        try:
            options = {"names": saved.names} | options_for(saved, image, options)
            check_image_of(saved, image, options)
            canvas = cls(image, saved.scribbles, boxes=saved.boxes, prior=saved.prior, **options)
            if saved.labels is not None and saved.painted is not None:
                canvas._show(saved.labels, saved.painted, saved.locked, saved.locked_slices)
        except ValueError as error:
            raise ValueError(f"cannot load {os.fspath(path)!r}: {error}") from None
        return canvas

    def _show(self, labels: Array, painted: Array, locked: Any, locked_slices: Mapping[int, Any]) -> None:
        """Start from a picture that was saved."""
        scene, sheet, state = self.scene, self._journal.sheet(), self._journal.state
        for name, given, layer in (("labels", labels, sheet.labels), ("painted", painted != 0, sheet.painted)):
            layer[:] = as_codes(checks.check_pixel_map(name, given, scene.shape))
            if scene.grid.mask.size:
                layer *= scene.grid.mask
        slices = (pair for axis, own in locked_slices.items() for pair in check_slices(own, axis, scene.shape))
        setup = state.standing.setup._replace(locks=Locks(frozenset(map(self._label, locked)), frozenset(slices)))
        standing = state.standing._replace(setup=setup, shown=None, has_paint=bool(painted.any()))
        self._journal.state = state._replace(standing=standing)

    @cached_property
    def _thumbnail(self) -> Array:
        from .saved import thumbnail_of

        return thumbnail_of(self.scene.grid.levels)

    @property
    def _locks(self) -> Locks:
        return self._journal.state.standing.setup.locks

    @property
    def _nowhere(self) -> Slices:
        return (slice(0, 0),) * len(self.scene.shape)

    def _set_locks(self, locks: Locks) -> Slices:
        return self._journal.step(lambda edit: edit.lock(locks))

    def _label(self, label: int, least: int = 1) -> int:
        return checks.check_label("label", label, self._dtype, least)

    def _view(self, codes: Array) -> Array:
        return read_only(from_codes(codes, self._dtype).reshape(self.scene.shape))


def _check_switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, but is {value!r}")
    return bool(value)


def _source_of(image: ArrayLike | Segmenter, scribbles: ArrayLike | None, options: Options) -> Plan | Scene:
    if not isinstance(image, Segmenter):
        return plan_for(image, scribbles, options)
    if fixed := options.keys() - {"background"}:
        raise TypeError(f"{min(fixed)} cannot be given with a Segmenter, which is prepared already: pass it to that")
    return image.scene._replace(background=checks.check_background(options.get("background", image.scene.background)))
