"""Undo and redo, stored as differences. A history never changes, so an edit can replace it in one step."""

from typing import NamedTuple

from ..checks import BoxMap
from .locks import Locks
from .sheet import Write

_OVERHEAD = 128  # about the bytes of the Python objects around an array, or around a step
_BOXED_LABEL = 40  # and of an entry in a dict


class Setup(NamedTuple):
    """What an edit can change besides pixels."""

    boxes: BoxMap
    locks: Locks
    is_alike: bool


class Step(NamedTuple):
    """One thing to undo."""

    writes: tuple[Write, ...]
    before: Setup
    after: Setup
    bytes: int


class History(NamedTuple):
    """Steps to undo and redo, of which the oldest are forgotten past either cap."""

    most_steps: int
    most_bytes: int
    done: tuple[Step, ...] = ()
    undone: tuple[Step, ...] = ()
    done_bytes: int = 0

    def after_edit(self, writes: tuple[Write, ...], before: Setup, after: Setup, extend: bool) -> "History":
        """With one more step, or with the last one extended. Either ends the chance to redo."""
        if extend and not self.done:  # a stroke that outgrew the cap cannot be undone in part
            return self._with((), (), 0)
        added = _OVERHEAD + sum(write.changes.nbytes + _OVERHEAD for write in writes)
        if after.boxes is not before.boxes:
            added += _BOXED_LABEL * len(after.boxes)
        kept = self.done[:-1] if extend else self.done
        start = self.done[-1] if extend else Step((), before, after, 0)
        done = (*kept, Step(start.writes + writes, start.before, after, start.bytes + added))
        done_bytes = self.done_bytes + added
        forgotten = 0
        while len(done) - forgotten > self.most_steps or done_bytes > self.most_bytes:
            done_bytes -= done[forgotten].bytes
            forgotten += 1
        return self._with(done[forgotten:], (), done_bytes)

    def after_undo(self) -> "History":
        step = self.done[-1]
        return self._with(self.done[:-1], (*self.undone, step), self.done_bytes - step.bytes)

    def after_redo(self) -> "History":
        step = self.undone[-1]
        return self._with((*self.done, step), self.undone[:-1], self.done_bytes + step.bytes)

    def _with(self, done: tuple[Step, ...], undone: tuple[Step, ...], done_bytes: int) -> "History":
        return History(self.most_steps, self.most_bytes, done, undone, done_bytes)
