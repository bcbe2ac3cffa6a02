import copy
import pickle

import numpy as np
import pytest
from pictures import GROUND, SPOT, iou, spots

import fastseg

IMAGE, SCRIBBLES, TRUE = spots(channels=3)


def test_the_switch_is_an_edit():
    canvas = fastseg.Canvas(IMAGE, SCRIBBLES)
    picked = canvas.labels.copy()
    canvas.alike = True
    canvas.alike = True
    found = canvas.labels.copy()
    assert iou(picked == SPOT, TRUE) < 0.5 < 0.95 < iou(found == SPOT, TRUE)
    assert np.mean(found == fastseg.classify(IMAGE, SCRIBBLES)) > 0.999
    canvas.undo()
    assert not canvas.alike and not canvas.can_undo
    assert np.array_equal(canvas.labels, picked)
    canvas.redo()
    assert canvas.alike
    assert np.array_equal(canvas.labels, found)
    canvas.alike = False
    assert np.array_equal(canvas.labels, picked)


def test_a_stroke_reaches_everywhere_and_the_slices_cover_that():
    canvas = fastseg.Canvas(IMAGE, alike=True)
    for points, label in (([(8, 5), (8, 11)], SPOT), ([(16, 0), (16, 60)], GROUND), ([(8, 5), (8, 11)], 0)):
        expected = canvas.labels.copy()
        previewed, labels = canvas.preview(points, label, radius=1)
        assert np.array_equal(canvas.labels, expected)
        changed = canvas.stroke(points, label, radius=1)
        expected[changed] = labels
        assert changed == previewed
        assert np.array_equal(canvas.labels, expected)
        assert np.array_equal(canvas.labels, fastseg.classify(canvas.scene.grid.levels[0], canvas.scribbles))
        assert (canvas.labels[8::16, 8::16] == SPOT).all() == bool(label)
    canvas.remove(GROUND)
    assert not canvas.labels.any()
    assert (canvas.scores() == 1).all()


def test_locks_and_paint_hold():
    canvas = fastseg.Canvas(IMAGE, SCRIBBLES)
    canvas.stroke([(40, 40)], 3, radius=2)
    canvas.lock(3)
    locked = canvas.labels == 3
    canvas.paint([(72, 72)], GROUND, radius=6)
    canvas.alike = True
    canvas.stroke([(56, 100), (56, 108)], SPOT, radius=1)
    assert np.array_equal(canvas.labels == 3, locked)
    assert (canvas.labels[canvas.painted] == GROUND).all()
    assert np.count_nonzero(canvas.labels[8::16, 8::16] == SPOT) > 24


def test_a_box_keeps_its_class_inside_and_scores_follow():
    mask = np.indices(TRUE.shape)[0] < 80
    canvas = fastseg.Canvas(IMAGE, SCRIBBLES, alike=True, mask=mask)
    canvas.box(SPOT, (0, 0, 48, 64))
    boxed = np.pad(np.ones((48, 64), bool), [(0, 48), (0, 64)])
    assert iou(canvas.labels == SPOT, TRUE & boxed) > 0.95
    assert np.array_equal(canvas.labels != 0, mask)
    assert np.array_equal(canvas.scores().argmax(axis=0), canvas.labels)
    assert np.allclose(canvas.scores().sum(axis=0), 1, atol=1e-5)


def test_the_mode_is_saved_copied_and_pickled(tmp_path):
    canvas = fastseg.Canvas(fastseg.Segmenter(IMAGE), SCRIBBLES)
    canvas.alike = True
    canvas.save(tmp_path / "work.npz")
    twins = [fastseg.Canvas.load(tmp_path / "work.npz", IMAGE), copy.copy(canvas), pickle.loads(pickle.dumps(canvas))]
    for own in (canvas, *twins):
        own.stroke([(40, 37), (40, 43)], 3, radius=1)
        assert own.alike
        assert np.array_equal(own.labels, canvas.labels)


def test_a_refused_switch_changes_nothing():
    canvas = fastseg.Canvas(IMAGE, np.pad(np.arange(300).reshape(3, 100), [(0, 93), (0, 28)]))
    with pytest.raises(ValueError, match="limit of 256"):
        canvas.alike = True
    with pytest.raises(TypeError, match="alike must be True or False"):
        canvas.alike = "no"
    assert not canvas.alike and not canvas.can_undo
