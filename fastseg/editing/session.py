"""`Session`: what an editor does, with no toolkit in it."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from ..arrays import Array
from ..checks import Box
from ..io.raster import FilePath, Header
from .brush import trace
from .canvas import Canvas
from .journal import Slices
from .names import chosen_names, default_name, free_label, labels_in, name_brushes
from .saved import Saved, write_saved

Point = Sequence[float]


class Session:
    """An image, its canvas and its brushes.

    Each edit returns slices around what it changed, or None for no pixels. It refuses with a `ValueError` that is
    worded for the person who draws. A front end holds `mutex` while it edits or reads, since saving has its own thread.
    """

    def __init__(self, image: Array, header: Header | None, canvas: Canvas) -> None:
        self.image, self.header = image, header
        self.mutex = threading.RLock()
        self.on_change: list[Callable[[], None]] = []
        self.version = 0  # counts the changes
        self.is_drawn = False
        self._writing = threading.Lock()
        self._approach: Sequence[Point] | None = None  # where a drag is that has not reached the image
        self._adopt(canvas)

    @property
    def background(self) -> int | None:
        return self.canvas.scene.background or None

    @property
    def names(self) -> dict[int, str]:
        """Each brush's name, in ascending order of labels."""
        return self.canvas.names

    @property
    def reserved(self) -> set[int]:
        """The labels that have no brush, and that a new brush must not take."""
        return {*self._deleted, *self.canvas.locked} - self.names.keys()

    def stroke(
        self, points: Sequence[Point], label: int, radius: float, axis: int, extend: bool, is_plain: bool = False
    ) -> Slices | None:
        """Draw, or with `is_plain` paint. A drag is no edit until it reaches the image."""
        if not extend:
            self._approach = []
        self._check_unlocked(label)
        if len(points[0]) == 3 and points[0][axis] in self.canvas.locked_slices.get(axis, ()):
            raise ValueError("This slice is locked: unlock it to draw here")
        if self._approach is not None:
            points, extend = [*self._approach, *points], False
            runs, _ = trace(points, label, radius, axis, self.canvas.scene.shape, None)
            self._approach = None if len(runs) else points[-1:]
            if self._approach:
                return None
        brush = self.canvas.paint if is_plain else self.canvas.stroke
        return self._drawn(brush(points, label, radius, extend, axis))

    def box(self, label: int, starts: Point, stops: Point, axis: int) -> Slices | None:
        """Box a label on one slice across `axis`. A flat box is no edit.

        In a volume it keeps the depth of the label's box if this slice lies in that, or else goes through every slice.
        """
        shape = self.canvas.scene.shape
        low, high = np.clip([starts, stops], 0, shape).astype(int)
        if (low >= high).any():
            return None
        self._check_unlocked(label)
        if len(shape) == 3:
            depths = [(box[axis], box[axis + 3]) for box in self.boxes().get(label, [])]
            kept = (depth for depth in depths if low[axis] in range(*depth))
            low[axis], high[axis] = next(kept, (0, shape[axis]))
        return self._drawn(self.canvas.box(label, [*low, *high]))

    def unbox(self, label: int) -> Slices | None:
        if label not in self.canvas.boxes:
            return None
        self._check_unlocked(label)
        return self._drawn(self.canvas.box(label, None))

    def boxes(self) -> dict[int, list[Box]]:
        return {label: own if isinstance(own, list) else [own] for label, own in self.canvas.boxes.items()}

    def mark(self, scribbles: Array, extend: bool = False) -> Slices | None:
        """Follow a front end that owns the marks and their history. With `extend`, the latest drag goes on.

        Marks that are those of the step before or after bring back that step's very picture.
        """
        canvas = self.canvas
        if np.array_equal(scribbles, canvas.scribbles):
            return None
        if extend:
            return self._drawn(_around([canvas.undo(), canvas.mark(scribbles)]))
        changed = self._travel_to(scribbles, is_back=True) or self._travel_to(scribbles, is_back=False)
        return self._drawn(changed or canvas.mark(scribbles))

    def toggle_lock(self, label: int) -> Slices:
        canvas = self.canvas
        return self._drawn(canvas.unlock(label) if label in canvas.locked else canvas.lock(label))

    def toggle_slice_lock(self, axis: int, index: int) -> Slices:
        canvas = self.canvas
        toggle = canvas.unlock_slices if index in canvas.locked_slices.get(axis, ()) else canvas.lock_slices
        return self._drawn(toggle([index], axis))

    def switch(self, is_alike: bool) -> Slices | None:
        """Between "this object" and "all alike"."""
        if is_alike == self.canvas.alike:
            return None
        self.canvas.alike = is_alike
        return self._drawn(tuple(slice(0, extent) for extent in self.canvas.scene.shape))

    def resolve(self) -> Slices:
        return self._drawn(self.canvas.resolve())

    def undo(self) -> Slices | None:
        if not self.canvas.can_undo:
            return None
        changed = self.canvas.undo()
        for label in [label for label in self._deleted if self.uses(label, changed)]:
            self.name(label, self._deleted.pop(label))
        return self._drawn(changed)

    def redo(self) -> Slices | None:
        return self._drawn(self.canvas.redo()) if self.canvas.can_redo else None

    def name(self, label: int, name: str = "") -> None:
        """Rename a brush, or add one."""
        self.canvas.names = self._named((), self.names | {label: name.strip() or default_name(label)})
        self._changed()

    def share_names(self, names: Mapping[int, str]) -> None:
        """Take these for the objects' names. A brush that loses its name stays only if it is in use."""
        lost = chosen_names(self.names).keys() - names.keys() - {self.background}
        kept = {label: name for label, name in self.names.items() if label not in lost}
        self.canvas.names = kept | dict(names)
        self._offer([label for label in lost if self.uses(label)])

    def clear(self, label: int) -> Slices | None:
        """Take a label out of the image."""
        self._check_unlocked(label)
        return self._drawn(self.canvas.remove(label)) if self.uses(label) else None

    def delete(self, label: int) -> Slices | None:
        """Clear a label, and drop its brush if it is one of several objects. Undo brings both back."""
        changed = self.clear(label)
        if {label} < self.names.keys() - {self.background}:
            name = self.names.pop(label)
            if changed is not None:
                self._deleted[label] = name
            self._changed()
        return changed

    def uses(self, label: int, where: Slices = ()) -> bool:
        canvas = self.canvas
        return label in self._prompted() or label in canvas.labels[where] or label in canvas.scribbles[where]

    def take_up(self, canvas: Canvas) -> None:
        """Go on with other work on the same image."""
        self._adopt(canvas)
        self.is_drawn = True
        self._changed()

    def save(self, path: FilePath) -> Saved:
        """Write the work as it stands. Edits wait only while it is copied."""
        with self._writing:
            canvas = self.canvas
            with self.mutex:
                layers: dict[str, Any] = {name: getattr(canvas, name) for name in ("scribbles", "labels", "painted")}
            # Touching new memory takes several times as long as the copy, so that is done first.
            layers = {name: np.ones_like(view) for name, view in layers.items()}
            with self.mutex:
                saved = canvas.contents()
                for name, layer in layers.items():
                    np.copyto(layer, getattr(saved, name))
                saved = saved._replace(**layers, is_drawn=self.is_drawn)
            write_saved(path, saved)
        return saved

    def _adopt(self, canvas: Canvas) -> None:
        self.canvas = canvas
        self._deleted: dict[int, str] = {}
        self._approach = None
        self._offer({*labels_in(canvas.scribbles), *labels_in(canvas.labels), *self._prompted()})

    def _prompted(self) -> set[int]:
        """The labels that a box or the prior may give pixels to."""
        canvas, sketch = self.canvas, self.canvas.scene.sketch
        return {*canvas.boxes, *(set(sketch.values if sketch else ()) - set(canvas.locked))}

    def _offer(self, labels: Collection[int]) -> None:
        """Give these labels brushes too, and see that there is one for an object."""
        if {*labels, *self.names} <= {self.background}:
            labels = {free_label({self.background or 0, *self.reserved})}
        self.canvas.names = self._named(labels, self.names)

    def _named(self, labels: Collection[int], names: dict[int, str]) -> dict[int, str]:
        return name_brushes(labels, names, self.background, self.canvas.scribbles.dtype)

    def _check_unlocked(self, label: int) -> None:
        if label in self.canvas.locked:
            raise ValueError(f"{self.names.get(label, default_name(label))} is locked: press L to unlock it")

    def _travel_to(self, scribbles: Array, is_back: bool) -> Slices | None:
        """Undo or redo up to the next change of the marks, if that gives these."""
        canvas = self.canvas
        go, come_back = (canvas.undo, canvas.redo) if is_back else (canvas.redo, canvas.undo)
        earlier, steps = canvas.scribbles.copy(), []
        while canvas.can_undo if is_back else canvas.can_redo:
            steps.append(changed := go())
            if not np.array_equal(earlier[changed], canvas.scribbles[changed]):
                break
        if np.array_equal(scribbles, canvas.scribbles):
            return _around(steps)
        for _ in steps:
            come_back()
        return None

    def _drawn(self, changed: Slices) -> Slices:
        self.is_drawn = True
        self._changed()
        return changed

    def _changed(self) -> None:
        self.version += 1
        for listener in self.on_change:
            listener()


def _around(changes: list[Slices]) -> Slices:
    filled = [change for change in changes if change[0].start < change[0].stop] or changes
    return tuple(
        slice(min(side.start for side in sides), max(side.stop for side in sides))
        for sides in zip(*filled, strict=True)
    )
