"""Edits that are made wholly or not at all, drags that are made anew as they grow, and the steps to undo."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .areas import merged
from .brush import Pen, trace
from .edit import Easel, Edit, Standing
from .history import History, Setup
from .locks import Locks
from .sheet import Sheet, Write, bounds, undoing
from .underlay import Underlay

Slices = tuple[slice, ...]


class Brush(NamedTuple):
    tool: Callable[[Edit, Array], None]
    label: int


class Drag(NamedTuple):
    """The latest edit, if it was drawn. It is judged whole, so to extend it is to take it back and make it anew."""

    brush: Brush
    pen: Pen | None
    runs: Array
    writes: Sequence[Write]
    standing: Standing  # before it
    history: History  # likewise
    is_joined: bool  # to the step before it


class State(NamedTuple):
    """All but the sheet. An edit ends by replacing it, so that no interrupt leaves half of one."""

    standing: Standing
    history: History
    drag: Drag | None = None
    unfinished: Sequence[Write] = ()  # the writes so far of an edit that has begun


class Journal:
    """Keeps a sheet and its state in step. Each edit returns slices around the marks and labels that it changed."""

    def __init__(self, easel: Easel, sheet: Sheet, state: State) -> None:
        self.easel, self.state = easel, state
        self._sheet = sheet
        self._locked: tuple[Locks, Array] | None = None
        self._underlay: tuple[Standing, Underlay] | None = None

    def copy(self) -> Self:
        return type(self)(self.easel, Sheet(*(layer.copy() for layer in self.sheet())), self.state)

    def sheet(self) -> Sheet:
        """The sheet, with any unfinished edit taken back. If this is interrupted too, the next call does it again."""
        if self.state.unfinished:
            for write in undoing(self.state.unfinished):
                self._sheet.write(write)
            self.state = self.state._replace(unfinished=())
        return self._sheet

    def locked_pixels(self) -> Array:
        locks = self.state.standing.setup.locks
        if self._locked is None or self._locked[0] is not locks:
            self._locked = locks, locks.pixels(self._sheet.labels)
        return self._locked[1]

    def step(self, work: Callable[[Edit], None]) -> Slices:
        """Make an edit that undoes as one step."""
        standing, history, *_ = self.state
        try:
            edit = self._begin(standing)
            work(edit)
            history = history.after_edit(tuple(edit.writes), standing.setup, edit.standing().setup, extend=False)
            self.state = State(edit.standing(), history)
        finally:
            self.sheet()
        return self._slices(edit.writes, ())

    def replay(self, writes: Sequence[Write], setup: Setup, history: History) -> Slices:
        try:
            edit = self._begin(self.state.standing)
            edit.replay(writes, setup)
            self.state = State(edit.standing(), history)
        finally:
            self.sheet()
        return self._slices(writes, ())

    def drag(self, brush: Brush, points: ArrayLike, radius: float, extend: bool, axis: int | None) -> Slices:
        drag = self._dragged(brush, points, radius, extend, axis)
        try:
            edit = self._begin(drag.standing, drag.writes)
            brush.tool(edit, drag.runs)
            setup = drag.standing.setup
            history = drag.history.after_edit(tuple(edit.writes), setup, setup, drag.is_joined)
            self.state = State(edit.standing(), history, drag._replace(writes=edit.writes))
        finally:
            self.sheet()
        return self._slices(edit.writes, drag.writes)

    def try_drag(
        self, brush: Brush, points: ArrayLike, radius: float, extend: bool, axis: int | None
    ) -> tuple[Slices, Array]:
        """The slices that `drag` would return, and a copy of the labels there."""
        drag = self._dragged(brush, points, radius, extend, axis)
        try:
            edit = self._begin(drag.standing, drag.writes)
            brush.tool(edit, drag.runs)
            where = self._slices(edit.writes, drag.writes)
            return where, self._sheet.labels.reshape(self.easel.scene.shape)[where].copy()
        finally:
            self.sheet()

    def _dragged(self, brush: Brush, points: ArrayLike, radius: float, extend: bool, axis: int | None) -> Drag:
        """The drag with more points, whose writes are still those from before."""
        standing, history, drag, _ = self.state
        shape = self.easel.scene.shape
        if not extend or drag is None or drag.brush != brush:
            runs, pen = trace(points, brush.label, radius, axis, shape, None)
            return Drag(brush, pen, runs, (), standing, history, extend and drag is not None)
        runs, pen = trace(points, brush.label, radius, axis, shape, drag.pen)
        return drag._replace(pen=pen, runs=merged(np.concatenate((drag.runs, runs)), shape[-1]))

    def _begin(self, standing: Standing, replaced: Sequence[Write] = ()) -> Edit:
        sheet = self.sheet()
        unfinished = undoing(replaced)
        self.state = self.state._replace(unfinished=unfinished)
        for write in unfinished:
            sheet.write(write)
        return Edit(self.easel, sheet, standing, unfinished, self.locked_pixels, self._underlay_for(standing, replaced))

    def _underlay_for(self, standing: Standing, replaced: Sequence[Write]) -> Underlay | None:
        """One for as long as a drag is made anew."""
        if not replaced:
            self._underlay = None
        elif self._underlay is None or self._underlay[0] is not standing:
            self._underlay = standing, Underlay()
        return self._underlay and self._underlay[1]

    def _slices(self, writes: Sequence[Write], replaced: Sequence[Write]) -> Slices:
        depth, height, width = self._sheet.labels.shape
        corners = bounds(writes, replaced, (depth, height, width))
        return tuple(map(slice, corners[:3], corners[3:]))[-len(self.easel.scene.shape) :]
