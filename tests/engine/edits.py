"""Random edits held to the rules of a canvas: `NUMBA_BOUNDSCHECK=1 python tests/engine/edits.py FIRST STOP`."""

import copy
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scenes
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fastseg
from fastseg.editing.brush import trace
from fastseg.regions.runs import write_runs


@cache
def setups():
    photo = scenes.photo()[0][40:330, 100:470]
    volume = scenes.paint(scenes.disc((24, 46, 48), (12, 25, 22), 15), [60, 160], noise=25)
    islands = ~scenes.disc(photo.shape[:2], (100, 100), 60) & (np.arange(370) // 6 != 50)
    return [
        (photo, {}, None),
        (photo[::2, ::2], {"background": 1}, None),
        (photo, {"mask": islands}, None),
        (photo[::2, ::2], {}, {2: scenes.disc((20, 26), (9, 13), 7)}),
        (photo[::3, ::3], {"background": 1}, np.array([[0, 2, 2], [1, 3, 0]])),
        (photo[::3, ::3], {"method": "lgc"}, None),
        (photo[::4, ::4], {"method": "atp", "background": 0}, None),
        (photo[::9, ::9], {"regions": "pixels"}, None),
        (volume, {}, None),
        (volume, {"background": 1, "spacing": (3, 1, 1)}, {2: volume[::2, ::4, ::4] > 110}),
    ]


class Seen(NamedTuple):
    labels: np.ndarray
    scribbles: np.ndarray
    painted: np.ndarray
    boxes: dict
    locked: tuple
    locked_slices: dict
    alike: bool

    @classmethod
    def of(cls, canvas):
        return cls(*(copy.copy(getattr(canvas, name)) for name in cls._fields))

    def assert_is(self, other):
        for own, theirs in zip(self, other, strict=True):
            assert np.array_equal(own, theirs) if isinstance(own, np.ndarray) else own == theirs

    def frozen(self):
        frozen = np.isin(self.labels, self.locked)
        for axis, indices in self.locked_slices.items():
            np.moveaxis(frozen, axis, 0)[list(indices)] = True
        return frozen


def assert_connected(changed, seeds):
    pieces, _ = ndimage.label(changed | seeds, np.ones((3,) * changed.ndim))
    assert np.isin(pieces[changed], pieces[seeds]).all()


class User:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.image, self.options, self.prior = setups()[seed % len(setups())]
        self.keeps_local = seed // len(setups()) % 3 != 2
        self.segmenter = fastseg.Segmenter(self.image, **self.options)
        self.canvas = fastseg.Canvas(self.segmenter, prior=self.prior, local=self.keeps_local)
        self.shape = self.canvas.labels.shape
        self.inside = self.options.get("mask", np.ones(self.shape, bool))
        self.done, self.undone = [], []

    @property
    def is_local(self):
        return self.keeps_local and not self.canvas.alike

    def fresh(self, seen):
        if seen.alike:
            return fastseg.Canvas(self.segmenter, seen.scribbles, boxes=seen.boxes, alike=True).labels
        if self.prior is None and not seen.boxes and not seen.scribbles[self.inside].any():
            return np.zeros_like(seen.labels)
        return self.segmenter.segment(seen.scribbles, boxes=seen.boxes, prior=self.prior)

    def rest(self, seen):
        """Whether 0 can result, and whether anything else can."""
        prior, background = self.prior, self.options.get("background")
        sketched = set() if prior is None else set(prior if isinstance(prior, dict) else prior.ravel().tolist()) - {0}
        labels = {*np.unique(seen.scribbles[self.inside]).tolist(), *seen.boxes, *sketched} - {0}
        lacks_ground = len(labels) == 1 if background is None else background not in labels
        return lacks_ground or labels <= {*seen.boxes, *(sketched - {background})}, bool(labels)

    def turns(self, before, after):
        (was_zero, had_labels), (is_zero, has_labels) = self.rest(before), self.rest(after)
        return was_zero != is_zero or had_labels > has_labels

    def perform(self, edit, *arguments, **options):
        """Returns what was seen before and after, having checked what holds for every edit."""
        before = Seen.of(self.canvas)
        where = edit(*arguments, **options)
        after = Seen.of(self.canvas)
        for old, new in zip(before[:2], after[:2], strict=True):
            redrawn = old.copy()
            redrawn[where] = new[where]
            assert_array_equal(redrawn, new)
        assert not after.labels[~self.inside].any()
        holds = (after.scribbles > 0) & self.inside & ~after.painted
        assert_array_equal(after.labels[holds], after.scribbles[holds])
        if not self.is_local:
            fresh = self.fresh(after)
            is_free = ~(after.frozen() | after.painted | np.isin(fresh, after.locked))
            assert_array_equal(after.labels[is_free], fresh[is_free])
        return before, after

    def step(self, edit, *arguments, under=False, **options):
        """An edit to undo, which leaves alone what is locked, and what is painted unless it is `under` the brush."""
        before, after = self.perform(edit, *arguments, **options)
        self.done.append(before)
        self.undone.clear()
        if (before.locked, before.locked_slices) == (after.locked, after.locked_slices):
            assert_array_equal(after.frozen(), before.frozen())
            for old, new in zip(before[:3], after[:3], strict=True):
                assert_array_equal(new[before.frozen()], old[before.frozen()])
        kept = before.painted & ~np.asarray(under)
        assert after.painted[kept].all()
        assert_array_equal(after.labels[kept], before.labels[kept])
        return before, after

    def assert_local(self, before, after, is_allowed):
        changed = before.labels != after.labels
        if self.turns(before, after):
            fresh, is_rest = self.fresh(after), (before.labels == 0) & ~before.frozen() & ~after.painted
            is_rest &= ~np.isin(fresh, after.locked)
            assert_array_equal(after.labels[is_rest], fresh[is_rest])
            changed &= (after.labels != 0) & np.isin(before.labels, fresh[fresh > 0])
            changed &= not after.locked
        assert not self.is_local or is_allowed[changed].all()
        return changed & self.is_local

    def some_stroke(self):
        rng, marked = self.rng, np.argwhere(self.canvas.scribbles | self.canvas.painted)
        label, radius = int(rng.integers(4)), rng.uniform(0, 7)
        start = (
            rng.choice(marked) if len(marked) and rng.random() < (0.3 if label else 0.9) else rng.integers(self.shape)
        )
        points = start + rng.normal(0, min(self.shape[-2:]) / 8, (rng.integers(1, 5), len(self.shape))).cumsum(axis=0)
        points += start - points[0]
        axis = int(rng.integers(3)) if len(self.shape) == 3 else None
        under = np.zeros(self.shape, np.uint8)
        write_runs(under.ravel(), trace(points, 1, radius, axis, self.shape, None)[0])
        return points, {"label": label, "radius": radius, "axis": axis}, under > 0

    def stroke(self):
        points, brush, under = self.some_stroke()
        label, in_pieces, state = brush["label"], copy.copy(self.canvas), Seen.of(self.canvas)
        where, previewed = self.canvas.preview(points, **brush)
        state.assert_is(Seen.of(self.canvas))
        assert self.canvas.can_redo == bool(self.undone)
        before, after = self.step(self.canvas.stroke, points, under=under, **brush)
        state.labels[where] = previewed
        assert_array_equal(state.labels, after.labels)

        redrawn = before.labels.copy()
        for index, point in enumerate(points):
            where = in_pieces.stroke([point], extend=index > 0, **brush)
            redrawn[where] = in_pieces.labels[where]
        assert_array_equal(redrawn, after.labels)
        after.assert_is(Seen.of(in_pieces))
        in_pieces.undo()
        before.assert_is(Seen.of(in_pieces))

        under &= ~before.frozen() & (label not in before.locked)
        assert_array_equal(after.scribbles, np.where(under, label, before.scribbles))
        assert not after.painted[under].any()
        changed = self.assert_local(before, after, (after.labels == label) | (label == 0))
        if not self.turns(before, after):
            assert_connected(changed, under if label else under & ((before.scribbles > 0) | before.painted))

    def mark(self):
        scribbles = self.canvas.scribbles.copy()
        for _ in range(self.rng.integers(1, 4)):
            _, brush, under = self.some_stroke()
            scribbles[under] = brush["label"]
        differs = scribbles != self.canvas.scribbles
        before, after = self.step(self.canvas.mark, scribbles, under=differs)
        differs &= ~before.frozen() & ~np.isin(scribbles, before.locked)
        assert_array_equal(after.scribbles, np.where(differs, scribbles, before.scribbles))
        if self.is_local and not self.turns(before, after):
            assert_connected(before.labels != after.labels, differs)

    def paint(self):
        points, brush, under = self.some_stroke()
        before, after = self.step(self.canvas.paint, points, under=under, **brush)
        under &= self.inside & ~before.frozen() & (brush["label"] not in before.locked)
        assert_array_equal(after.labels, np.where(under, brush["label"], before.labels))
        assert_array_equal(after.scribbles, before.scribbles)

    def box(self):
        label, lows = int(self.rng.integers(1, 5)), self.rng.integers(self.shape, size=(3, len(self.shape))) // 2
        boxes = np.hstack((lows, lows + 1 + self.rng.integers(self.shape, size=lows.shape) // 2))[
            : self.rng.integers(4)
        ]
        before, after = self.step(self.canvas.box, label, boxes if len(boxes) else None)
        self.assert_local(before, after, (before.labels == label) | (after.labels == label))
        is_stray = (after.labels == label) & (before.labels != label) & (len(boxes) > 0)
        for box in boxes:
            is_stray[tuple(map(slice, *box.reshape(2, -1)))] = False
        assert not is_stray.any()

    def lock(self):
        if len(self.shape) == 3 and self.rng.random() < 0.6:
            edit = self.canvas.lock_slices if self.rng.random() < 0.6 else self.canvas.unlock_slices
            before, after = self.step(edit, self.rng.integers(8, 16, 3), axis=int(self.rng.integers(3)))
        else:
            label = int(self.rng.choice([*self.canvas.locked, *self.canvas.locked, self.rng.integers(1, 4)]))
            edit = self.canvas.unlock if label in self.canvas.locked else self.canvas.lock
            before, after = self.step(edit, label)
        if self.is_local or edit.__name__.startswith("lock"):
            assert_array_equal(after[:3], before[:3])

    def remove(self):
        label = int(self.rng.integers(1, 4))
        is_own = self.canvas.labels == label
        before, after = self.step(self.canvas.remove, label, under=is_own)
        frozen = before.frozen()
        assert_array_equal(after.labels[frozen], before.labels[frozen])
        assert not (after.labels == label)[~frozen].any()
        assert label in before.locked or not (label in after.boxes or (after.scribbles == label)[~frozen].any())
        assert_array_equal(np.isin(after.labels, before.locked), np.isin(before.labels, before.locked))
        self.assert_local(before, after, is_own)

    def resolve(self):
        _, after = self.step(self.canvas.resolve)
        fresh = self.fresh(after)
        is_free = ~(after.frozen() | after.painted | np.isin(fresh, after.locked))
        assert_array_equal(after.labels[is_free], fresh[is_free])

    def switch(self):
        def flip():
            self.canvas.alike = not self.canvas.alike
            return ...

        self.step(flip)

    def travel(self):
        assert (self.canvas.can_undo, self.canvas.can_redo) == (bool(self.done), bool(self.undone))
        is_back = self.rng.random() < 0.6
        source, target = (self.done, self.undone) if is_back else (self.undone, self.done)
        if source:
            before, after = self.perform(self.canvas.undo if is_back else self.canvas.redo)
            target.append(before)
            after.assert_is(source.pop())

    def finish(self):
        seen, scores = Seen.of(self.canvas), self.canvas.scores()
        assert_allclose(scores.sum(axis=0), 1, atol=1e-4)
        planes = scores.argmax(axis=0)
        pairs = np.unique(np.column_stack((seen.labels.ravel(), planes.ravel())), axis=0)
        assert (np.diff(pairs, axis=0) > 0).all()  # one plane for each label, in ascending order
        with tempfile.TemporaryDirectory() as folder:
            self.canvas.save(Path(folder, "work.npz"))
            loaded = fastseg.Canvas.load(Path(folder, "work.npz"), self.image)
        seen.assert_is(Seen.of(loaded))
        points, brush, _ = self.some_stroke()
        for canvas in (loaded, self.canvas):
            canvas.stroke(points, **brush)
        Seen.of(self.canvas).assert_is(Seen.of(loaded))


def check(seed, edits=25):
    user = User(seed)
    odds = {user.stroke: 10, user.travel: 4, user.box: 2, user.paint: 2, user.lock: 2, user.mark: 1, user.resolve: 1}
    odds |= {user.remove: 1, user.switch: seed % 3 == 0}
    for edit in user.rng.choice(list(odds), edits, p=np.divide(list(odds.values()), sum(odds.values()))):
        edit()
    user.finish()


if __name__ == "__main__":
    for seed in range(int(sys.argv[1]), int(sys.argv[2])):
        try:
            check(seed)
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise
