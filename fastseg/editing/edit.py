"""One edit of a canvas: which of the method's proposals it takes over, and what stands in their way."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, as_int64, read_only
from ..checks import Box
from ..prompts.roster import Roster
from ..prompts.tally import recount_marks
from ..regions.runs import OLD_VALUE, VALUE, changes_by, marked_runs
from ..render.renderer import Shown
from ..scene import Scene
from . import proposals
from .areas import (
    NO_CHANGES,
    box_area,
    differences,
    flag_regions,
    merged,
    parts_where,
    split_by_value,
    whole_area,
    with_value,
)
from .connection import borders_others, connected
from .history import Setup
from .holdings import held_shares
from .learner import Learner
from .locks import NO_LOCKS, Locks
from .proposals import Posed, Proposal
from .sheet import LABELS, MARKS, PAINTED, Sheet, Write, changes_to
from .underlay import Underlay


class Easel(NamedTuple):
    """What stays the same through all edits."""

    scene: Scene
    witnesses: Array  # see `holdings`
    is_local: bool
    learner: Learner


class Standing(NamedTuple):
    """What goes with the images of a sheet."""

    table: Array  # see `tally`
    setup: Setup
    roster: Roster
    shown: Shown | None  # the latest fresh result. The labels equal it, except near the regions that are
    stale: Array
    has_paint: bool


def first_picture(easel: Easel, marks: Array, dtype: np.dtype[Any], setup: Setup) -> tuple[Sheet, Standing]:
    """The fresh result of some `marks`, which `as_codes` made from an array of `dtype`."""
    scene = easel.scene
    table = scene.tally(marks, dtype)
    roster = scene.roster(table, setup.boxes)
    stale = np.zeros(len(scene.graph.size) + 1, bool)
    posed = Posed(scene, table, read_only(marks), setup.boxes, roster)
    proposal, shown = _fresh_proposal(posed, easel.learner if setup.is_alike else None, None, stale)
    sheet = Sheet(marks, proposal.labels, np.zeros(marks.shape, np.uint8))
    return sheet, Standing(table, setup, roster, shown, stale, has_paint=False)


def _fresh_proposal(
    posed: Posed, learner: Learner | None, earlier: Shown | None, stale: Array
) -> tuple[Proposal, Shown | None]:
    """The method's, or else the `learner`'s."""
    if learner is None:
        return proposals.afresh(posed, earlier, stale)
    return Proposal(learner.labels(posed), whole_area(posed.marks.shape)), None


def _runs_of(layer: Array, value: int) -> Array:
    return split_by_value(marked_runs(layer), value)[0]


class Edit:
    """It writes to the sheet as it goes, and notes each write in a `journal` first."""

    def __init__(
        self,
        easel: Easel,
        sheet: Sheet,
        standing: Standing,
        journal: list[Write],
        locked: Callable[[], Array],
        underlay: Underlay | None,
    ) -> None:
        """`locked` gives the pixels that the locks of `standing` cover. An `underlay` is for a drag that goes on."""
        self._underlay = underlay
        self._scene, self._witnesses, self._keeps_local, self._learner = easel
        self._sheet, self._journal, self._locked = sheet, journal, locked
        self._table, self._setup, self._roster, self._shown, stale, self._has_paint = standing
        self._stale = stale.copy()
        self._roster_before = self._roster
        self.writes: list[Write] = []

    @property
    def _is_local(self) -> bool:
        return self._keeps_local and not self._setup.is_alike

    def standing(self) -> Standing:
        return Standing(self._table, self._setup, self._roster, self._shown, self._stale, self._has_paint)

    def mark(self, runs: Array) -> None:
        """Draw marks, and erase those under runs of 0."""
        runs = self._unlocked(runs)
        changes = self._overwrite(MARKS, runs)
        _, drawn = split_by_value(runs, 0)
        erased, _ = split_by_value(changes, 0)
        bared = NO_CHANGES
        if self._has_paint:
            self._overwrite(PAINTED, with_value(drawn, 0))
            bared = self._overwrite(PAINTED, with_value(runs, 0))
        self._set_up(self._setup)
        if not self._is_local:
            self.resolve()
            return
        if not len(erased) and self._correct(drawn):
            drawn = drawn[:0]
        if len(drawn) or len(erased) or len(bared) or self._turns_the_rest():
            self._take_connected(drawn, erased, bared)

    def paint(self, runs: Array) -> None:
        runs = self._unlocked(runs)
        if self._scene.grid.mask.size:
            runs = parts_where(runs, self._scene.grid.mask, True)
        self._has_paint = True
        self._overwrite(PAINTED, with_value(runs, 1))
        self._overwrite(LABELS, runs)

    def box(self, label: int, boxes: tuple[Box, ...]) -> None:
        """Replace a label's boxes."""
        value, earlier = as_int64(label), self._setup.boxes.get(label, ())
        kept = {other: own for other, own in self._setup.boxes.items() if other != label}
        self._set_up(self._setup._replace(boxes=kept | {label: boxes} if boxes else kept))
        changed = sorted(set(earlier) ^ set(boxes))
        if not changed:
            return
        was_confined = bool(earlier) or not (self._sheet.labels == label).any()
        is_confined = bool(boxes) or value not in self._roster.values
        if self._is_local and was_confined and is_confined and not self._turns_the_rest():
            _, changes = self._within(box_area(changed, self._sheet.labels.shape))
        else:
            _, changes = self._afresh()
        changes = self._allowed(changes, leaving=value)
        is_own = (changes[:, VALUE] == value) | (changes[:, OLD_VALUE] == value)
        self._write(LABELS, changes[is_own | self._is_of_the_rest(changes)] if self._is_local else changes)

    def remove(self, label: int) -> None:
        """Take a label's prompts away, and give its pixels to the others."""
        value, sheet, locks = as_int64(label), self._sheet, self._setup.locks
        if label in locks.labels:
            return
        self._overwrite(MARKS, with_value(self._unlocked(_runs_of(sheet.marks, value)), 0))
        held = self._unlocked(_runs_of(sheet.labels, value))
        for layer in (PAINTED, MARKS):  # as the eraser would
            self._overwrite(layer, with_value(held, 0))
        boxes = {other: own for other, own in self._setup.boxes.items() if other != label}
        self._set_up(self._setup._replace(boxes=boxes))
        others = [other for other in (self._roster.background, *self._roster.values) if other not in (None, value)]
        if value in self._roster.values:  # by the prior or by marks on a locked slice, so it has to be kept out
            frozen = self._locked()
            self._locked = lambda: frozen
            self.lock(locks._replace(labels=locks.labels | {label}))
        _, changes = self._afresh()
        changes = self._allowed(changes, leaving=value)
        is_own = changes[:, OLD_VALUE] == value
        self._write(LABELS, changes[is_own | self._is_of_the_rest(changes)] if self._is_local else changes)
        left = changes_by(sheet.labels.reshape(-1), with_value(held, self._spare(others)))
        self._write(LABELS, left[left[:, OLD_VALUE] == value])

    def lock(self, locks: Locks) -> None:
        earlier = self._setup.locks
        self._setup = self._setup._replace(locks=locks)
        if not self._is_local and (earlier.labels - locks.labels or earlier.slices - locks.slices):
            self._locked = lambda: locks.pixels(self._sheet.labels)
            self.resolve()

    def switch(self, is_alike: bool) -> None:
        """Change between picking objects and finding all that is alike."""
        self._setup = self._setup._replace(is_alike=is_alike)
        self.resolve()

    def resolve(self) -> None:
        """Take all of a fresh result that locks and paint allow."""
        _, changes = self._afresh()
        allowed = self._allowed(changes)
        self._write(LABELS, allowed)
        if allowed is changes:
            self._stale[:] = False

    def replay(self, writes: Iterable[Write], setup: Setup) -> None:
        """Make the writes of a step to redo, or those that undo one."""
        for layer, changes in writes:
            self._write(layer, changes)
        self._set_up(setup)

    def _correct(self, stroke: Array) -> bool:
        """Let a stroke add to its label's pixels. Returns False if it cannot: it is the first, or of several labels."""
        scene, picture = self._scene, self._sheet.labels
        if len(stroke) == 0 or not borders_others(stroke, read_only(picture)):
            return True
        value = int(stroke[0, VALUE])
        _, of_others = split_by_value(stroke, value)
        if not scene.method.reads_drafts or value not in self._roster.values or len(of_others):
            return False
        takes_the_rest = self._turns_the_rest() and value == self._roster.background
        held = held_shares(picture, self._witnesses, value, 0 if takes_the_rest else value)
        if not proposals.is_established(scene, stroke, held):
            return False
        proposal = proposals.correction(self._posed(), stroke, value, held)
        gains, _ = split_by_value(differences(proposal.labels, picture, proposal.area), value)
        changes = self._allowed(gains)
        is_taken = connected(changes, stroke, VALUE, picture)
        if self._turns_the_rest():
            is_taken &= ~self._is_of_the_rest(changes)
        self._write(LABELS, changes.compress(is_taken, axis=0))
        return True

    def _take_connected(self, drawn: Array, erased: Array, bared: Array) -> None:
        """From a fresh result, what joins the `drawn` runs, leaves the `erased` marks, or is `bared` of paint."""
        picture, boxes = self._sheet.labels, self._setup.boxes
        erased_labels = set(erased[:, OLD_VALUE].view(np.uint64).tolist())
        if len(drawn) or self._turns_the_rest() or not erased_labels <= boxes.keys():
            proposal, changes = self._afresh()
        else:
            fenced = box_area([box for label in erased_labels for box in boxes[label]], picture.shape)
            area = np.concatenate((fenced, with_value(erased, 0), with_value(bared, 0)))
            proposal, changes = self._within(merged(area, picture.shape[2]))
        changes = self._allowed(changes)
        is_taken = connected(changes, drawn, VALUE, picture) | connected(changes, erased, OLD_VALUE, picture)
        self._write(LABELS, changes.compress(is_taken | self._is_of_the_rest(changes), axis=0))
        if len(bared):
            self._write(LABELS, self._allowed(differences(proposal.labels, picture, with_value(bared, 0))))

    def _turns_the_rest(self) -> bool:
        """Whether this edit changes if 0 can result, or takes the last prompt away."""
        before, after = self._roster_before, self._roster
        return (before.background == 0) != (after.background == 0) or (bool(before.values) and not after.values)

    def _is_of_the_rest(self, changes: Array) -> Array:
        """Whether each change is part of giving the rest out anew, which happens everywhere."""
        if not self._turns_the_rest():
            return np.zeros(len(changes), bool)
        return (changes[:, VALUE] == 0) | ~np.isin(changes[:, OLD_VALUE], self._roster.values)

    def _posed(self) -> Posed:
        posed = Posed(self._scene, self._table, read_only(self._sheet.marks), self._setup.boxes, self._roster)
        if self._underlay is None:
            return posed
        marked = proposals.regions_under(self._scene, changes_to(MARKS, self.writes))
        return posed._replace(paint=partial(self._underlay.paint, marked))

    def _afresh(self) -> tuple[Proposal, Array]:
        """A fresh result, and the changes that would give it."""
        learner = self._learner if self._setup.is_alike else None
        proposal, self._shown = _fresh_proposal(self._posed(), learner, self._shown, self._stale)
        changes = differences(proposal.labels, self._sheet.labels, proposal.area)
        self._stale = np.zeros_like(self._stale)
        if self._shown is not None:
            flag_regions(self._scene.grid, changes, self._stale)
        return proposal, changes

    def _within(self, area: Array) -> tuple[Proposal, Array]:
        proposal = proposals.within(self._posed(), area)
        return proposal, differences(proposal.labels, self._sheet.labels, proposal.area)

    def _unlocked(self, runs: Array) -> Array:
        locks = self._setup.locks
        if locks == NO_LOCKS:
            return runs
        return parts_where(runs[~locks.hold(runs[:, VALUE])], self._locked(), False)

    def _allowed(self, changes: Array, leaving: int | None = None) -> Array:
        """What paint and locks leave of some changes.

        A pixel that would join a locked label stays, unless its own label is gone or is `leaving`.
        """
        if self._has_paint:
            changes = parts_where(changes, self._sheet.painted, False)
        locks, roster = self._setup.locks, self._roster
        if locks == NO_LOCKS:
            return changes
        changes = parts_where(changes, self._locked(), False)
        is_refused = locks.hold(changes[:, VALUE])
        if is_refused.any():
            staying = [value for value in (roster.background, *roster.values) if value not in (None, leaving)]
            old = changes[is_refused, OLD_VALUE]
            changes[is_refused, VALUE] = np.where(np.isin(old, np.array(staying)), old, self._spare(staying))
        return changes[changes[:, VALUE] != changes[:, OLD_VALUE]]

    def _spare(self, values: list[Any]) -> int:
        """The first of some labels that may go anywhere, or else 0."""
        taken = set(map(as_int64, (*self._setup.locks.labels, *self._setup.boxes)))
        return next((value for value in values if value not in taken), 0)

    def _set_up(self, setup: Setup) -> None:
        self._setup = setup
        self._roster = self._scene.roster(self._table, setup.boxes)

    def _overwrite(self, layer: int, runs: Array) -> Array:
        changes = changes_by(self._sheet[layer].reshape(-1), runs)
        self._write(layer, changes)
        return changes

    def _write(self, layer: int, changes: Array) -> None:
        if len(changes) == 0:
            return
        grid = self._scene.grid
        if layer == MARKS:
            self._table = recount_marks(grid, self._table, changes, self._stale)
        elif self._shown is not None:  # or else all is painted afresh
            flag_regions(grid, changes, self._stale)
        write = Write(layer, changes.copy())  # without the spare rows that it may be a view of
        self._journal.append(write)
        self.writes.append(write)
        self._sheet.write(write)
