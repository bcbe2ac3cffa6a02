"""Keeps a layer of results up with a layer of scribbles."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from qtpy.QtCore import QTimer

from ...editing.journal import Slices
from ...editing.opening import new_session, subject_of
from ...editing.session import Session
from ...limits import MAX_PIXELS
from ...startup import warm_up_for


def pixel_shape(image: Any) -> tuple[int, ...]:
    """Of an Image layer, which is refused before a lazy one is loaded."""
    shape = tuple(image.data.shape[: image.ndim])
    if image.ndim > 3:
        raise ValueError(f"{image.name} has {image.ndim} axes, but fastseg takes 2 or 3: split the stack first")
    if math.prod(shape) > MAX_PIXELS:
        raise ValueError(f"{image.name} has {math.prod(shape):,} pixels, past the limit of {MAX_PIXELS:,}: crop it")
    return shape


def session_for(image: Any, scribbles: Any, background: int | None, method: str, is_alike: bool) -> Session:
    """From an Image layer and a Labels layer. It is slow, and may run on any thread."""
    pixels = np.asarray(image.data[0] if image.multiscale else image.data)
    options = {"channel_axis": -1 if image.rgb else None, "spacing": np.abs(image.scale), "background": background}
    session = new_session(
        subject_of(pixels, options | {"method": method, "alike": is_alike}), np.asarray(scribbles.data)
    )
    warm_up_for(session.canvas)
    return session


class Follower:
    """napari owns the marks and their history. It announces the pieces of a drag and its end, but an undo only as
    a redrawing, so every such event leads to a look at the marks.
    """

    def __init__(
        self,
        session: Session,
        scribbles: Any,
        result: Any,
        report: Callable[[str], None],
        show_mode: Callable[[bool], None],
    ) -> None:
        """`show_mode` is told whether all alike is found, since an undo may take back a switch."""
        self._show_mode = show_mode
        self._session, self._scribbles, self._result, self._report = session, scribbles, result, report
        self._is_dragging = False
        self._is_drag_begun = False  # on the canvas
        self._timer = QTimer()  # Events that pile up are merged.
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._follow)
        events = scribbles.events
        self._hooks = [
            (events.labels_update, self._on_piece),
            (events.paint, self._on_end),
            (events.set_data, self._on_redraw),
        ]
        for emitter, callback in self._hooks:
            emitter.connect(callback)
        result.data = session.canvas.labels.copy()
        result.editable = False
        self._on_end()  # for what was painted while the session was being made

    def stop(self) -> None:
        self._timer.stop()
        for emitter, callback in self._hooks:
            emitter.disconnect(callback)

    def resolve(self) -> None:
        self._show(self._session.resolve())

    def switch(self, is_alike: bool) -> None:
        try:
            changed = self._session.switch(is_alike)
        except ValueError as error:
            self._report(str(error))
            self._show_mode(not is_alike)
            return
        if changed is not None:
            self._show(changed)

    def _on_piece(self) -> None:
        self._is_dragging = True
        self._timer.start()

    def _on_redraw(self) -> None:
        self._is_dragging = self._is_drag_begun = False
        self._timer.start()

    def _on_end(self) -> None:
        self._follow()
        self._is_dragging = self._is_drag_begun = False

    def _follow(self) -> None:
        try:
            changed = self._session.mark(np.asarray(self._scribbles.data), extend=self._is_drag_begun)
        except (ValueError, TypeError) as error:
            self._report(str(error))
            return
        if changed is not None:
            self._is_drag_begun = self._is_dragging
            self._show(changed)

    def _show(self, changed: Slices) -> None:
        self._result.data[changed] = self._session.canvas.labels[changed]
        self._result.refresh()
        self._show_mode(self._session.canvas.alike)
