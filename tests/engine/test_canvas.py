import copy
import pickle
import tracemalloc

import edits
import fuzz
import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal

import fastseg
from fastseg.editing.brush import trace

PHOTO = scenes.photo()[0][40:330, 100:470]
VOLUME = scenes.paint(scenes.disc((44, 46, 48), (20, 25, 22), 15), [60, 160], noise=25)


@pytest.mark.parametrize("seed", range(90))
def test_random_edits_keep_the_rules(seed):
    edits.check(seed)


@pytest.mark.parametrize("seed", [27580, 76196])
def test_an_island_that_gains_marks_but_stays_zero_is_repainted(seed):
    fuzz.check(seed)


def test_a_local_edit_redraws_a_small_part():
    image, scribbles, _ = scenes.two_discs()
    canvas = fastseg.Canvas(image, scribbles)
    assert 0 < canvas.labels[canvas.stroke([(140, 100)], 1, 2)].size < scribbles.size / 10
    assert canvas.labels[canvas.stroke([(-50, -50), (-50, 900)], 2)].size == 0


def test_extending_joins_up_and_undoes_as_one():
    canvas = fastseg.Canvas(np.zeros((9, 30)))
    canvas.stroke([(4, 2)], 1, 0)
    canvas.stroke([(4, 20)], 1, 0, extend=True)
    assert np.argwhere(canvas.scribbles).tolist() == [[4, column] for column in range(2, 21)]
    canvas.undo()
    assert not canvas.scribbles.any() and not canvas.labels.any() and not canvas.can_undo


@pytest.mark.parametrize("axis", range(3))
def test_a_stroke_in_a_volume_stays_in_its_slice(axis):
    canvas, expected = fastseg.Canvas(VOLUME), np.zeros(VOLUME.shape, bool)
    canvas.stroke(np.insert([(10, 10), (11, 11)], axis, 20, axis=1), 1, 3)
    canvas.stroke([np.insert((30, 30), axis, 5)], 1, 3, axis=axis)
    planes = np.moveaxis(expected, axis, 0)
    planes[20] = scenes.disc(planes.shape[1:], (10, 10), 3) | scenes.disc(planes.shape[1:], (11, 11), 3)
    planes[5] = scenes.disc(planes.shape[1:], (30, 30), 3)
    assert_array_equal(canvas.scribbles, expected)


@pytest.mark.parametrize("cap", [{"history_steps": 5}, {"history_bytes": 3000}])
def test_history_is_capped(cap):
    canvas = fastseg.Canvas(PHOTO, background=1, **cap)
    for column in range(30):
        canvas.stroke([(50, 10 * column)], 1)
    undone = 0
    while canvas.can_undo:
        canvas.undo()
        undone += 1
    assert undone == 5
    assert canvas.scribbles[50, 240] == 1 and canvas.scribbles[50, 250] == 0


def test_a_locked_object_neither_grows_nor_shrinks_until_it_is_unlocked():
    canvas = fastseg.Canvas(scenes.photo()[0], background=1)
    canvas.box(2, (13, 165, 310, 415))
    cup = canvas.labels == 2
    canvas.lock(2)
    across = [(250, 120), (200, 300), (350, 400)]
    for label in (3, 1, 2):
        canvas.stroke(across, label)
        assert_array_equal(canvas.labels == 2, cup)
    assert canvas.locked == (2,) and not canvas.scribbles[cup].any() and canvas.labels.all()
    canvas.unlock(2)
    canvas.stroke(across, 3)
    assert canvas.labels[200, 300] == 3


def test_locked_slices_stay_as_they_are():
    canvas = fastseg.Canvas(VOLUME, background=0)
    canvas.lock_slices(range(15, 20))
    canvas.lock_slices([-24], axis=2)
    canvas.stroke([(20, 25, 20)], 2)
    assert canvas.locked_slices == {0: (15, 16, 17, 18, 19), 2: (24,)}
    assert canvas.labels[20:30, 25, 20].all() and not canvas.labels[:20].any() and not canvas.labels[..., 24:].any()
    for arguments in (([44],), ([0.5],), ([True],), ([1], 3)):
        with pytest.raises(ValueError, match=r"indices must|axis must"):
            canvas.lock_slices(*arguments)
    with pytest.raises(ValueError, match="only a volume"):
        fastseg.Canvas(PHOTO).lock_slices([1])


def test_a_stroke_inside_its_own_label_asks_the_method_nothing(monkeypatch):
    canvas = fastseg.Canvas(*scenes.photo()[:2])
    labels = canvas.labels.copy()
    monkeypatch.setattr("fastseg.Fused.solve", lambda *_: 1 / 0)
    canvas.stroke([(380, 10), (390, 30)], 1)
    assert_array_equal(canvas.labels, labels)


@pytest.mark.parametrize("method", scenes.PHOTO_METHODS)
def test_a_click_adds_a_second_object_and_erasing_it_takes_that_away(method):
    truth = scenes.disc((150, 200), (75, 55), 35) + 2 * scenes.disc((150, 200), (70, 145), 28)
    canvas = fastseg.Canvas(scenes.paint(truth > 0, [60, 200]), method=method, background=1)
    canvas.stroke([(12, 20), (12, 180), (135, 180), (135, 20)], 1)
    canvas.stroke([(75, 55)], 2)
    first = canvas.labels.copy()
    canvas.stroke([(70, 145)], 2)
    assert scenes.iou(canvas.labels == 2, truth > 0) > 0.95
    assert_array_equal(canvas.labels[:, :100], first[:, :100])
    if method == "fused":  # the others find look-alikes without a mark
        canvas.stroke([(70, 145)], 0)
        assert_array_equal(canvas.labels, first)


def test_a_correction_reaches_as_far_as_its_error():
    is_object = np.zeros((500, 900), bool)
    is_object[20:60, 20:60] = is_object[100:450, 30:870] = True
    canvas = fastseg.Canvas(scenes.paint(is_object, [60, 200]), background=1)
    for point in ((40, 40), (270, 200)):
        canvas.stroke([point], 2)
    assert scenes.iou(canvas.labels == 2, is_object) > 0.99


def test_a_stroke_follows_a_line_whose_pixels_meet_at_corners():
    line = np.eye(300, 400, 20, dtype=bool)
    canvas = fastseg.Canvas(scenes.paint(line, [220, 40]))
    canvas.stroke([(100, 120), (140, 160)], 2, radius=0)
    assert scenes.iou(canvas.labels == 2, line) > 0.95


def test_paint_teaches_nothing_and_is_erased_to_the_methods_label():
    image, scribbles, _ = scenes.two_discs()
    canvas = fastseg.Canvas(image, scribbles, local=False)
    labels, dab = canvas.labels.copy(), scenes.disc(scribbles.shape, (100, 100), 3)
    canvas.paint([(100, 100)], 9, radius=3)
    canvas.resolve()
    assert_array_equal(canvas.labels, np.where(dab, 9, labels))
    assert_array_equal(canvas.scores()[3], dab)
    canvas.stroke([(100, 100)], 0, radius=5)
    assert_array_equal(canvas.labels, labels)


def test_marks_that_do_not_fit_are_refused():
    image, scribbles, _ = scenes.two_discs()
    canvas = fastseg.Canvas(image, scribbles)
    for marks, message in (
        (scribbles.T, "has shape"),
        (scribbles * np.int16(100), "300"),
        (-scribbles.astype(int), "-3"),
    ):
        with pytest.raises(ValueError, match=message):
            canvas.mark(marks)
    assert not canvas.can_undo


def test_a_refused_or_interrupted_edit_loses_nothing(monkeypatch):
    image, scribbles, _ = scenes.two_discs()
    canvas = fastseg.Canvas(image, scribbles)
    for arguments, message in (
        (([(1, 2)], 300), "label is 300"),
        (([(1, 2)], -1), "label"),
        (([(1, 2, 3)], 1), "points must be a list of"),
        (([(1, np.nan)], 1), "points must be finite"),
        (([(1, 2)], 1, -1), "radius"),
    ):
        with pytest.raises(ValueError, match=message):
            canvas.stroke(*arguments)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("fastseg.Fused.solve", lambda *_: 1 / 0)
        canvas.stroke([(75, 55)], 3)
    assert_array_equal(canvas.scribbles, scribbles)
    assert not canvas.can_undo
    with pytest.raises(ValueError, match="read-only"):
        canvas.labels[0, 0] = 1


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy, lambda canvas: pickle.loads(pickle.dumps(canvas))])
def test_a_copy_is_independent(duplicate):
    image, scribbles, _ = scenes.two_discs()
    original = fastseg.Canvas(image, scribbles)
    original.stroke([(140, 20)], 1)
    labels, marks = original.labels.copy(), original.scribbles.copy()
    twin = duplicate(original)
    twin.stroke([(75, 100)], 2, extend=True)
    twin.box(3, (35, 110, 70, 180))
    twin.names[2] = "disc"
    twin.resolve()
    assert_array_equal(twin.labels, fastseg.segment(image, twin.scribbles, boxes=twin.boxes))
    twin.undo()
    twin.undo()
    assert_array_equal([original.labels, original.scribbles], [labels, marks])
    assert not original.boxes and not original.names and not original.can_redo
    for canvas in (original, twin):
        canvas.undo()
        assert_array_equal(canvas.scribbles, scribbles)


def test_canvases_start_from_one_segmenter_and_keep_its_options():
    image, scribbles, _ = scenes.two_discs()
    objects, options = scribbles * (scribbles > 1), {"method": "lgc", "mask": ~np.eye(150, 200, dtype=bool)}
    segmenter = fastseg.Segmenter(image, background=0, **options)
    kept, overruled = fastseg.Canvas(segmenter, local=False), fastseg.Canvas(segmenter, objects, background=None)
    for label, points in ((2, [(75, 40), (75, 69)]), (3, [(70, 135), (70, 154)])):
        kept.stroke(points, label, radius=0)
    assert_array_equal(kept.labels, segmenter.segment(objects))
    assert_array_equal(overruled.labels, fastseg.segment(image, objects, **options))
    assert (kept.labels != overruled.labels).mean() > 0.3
    with pytest.raises(TypeError, match="regions cannot be given with a Segmenter"):
        fastseg.Canvas(segmenter, regions=9)
    with pytest.raises(ValueError, match="scribbles has shape"):
        fastseg.Canvas(segmenter, scribbles.T)


@pytest.mark.parametrize("method", ["fused", "lgc"])
def test_every_piece_of_a_long_drag_leaves_what_the_drag_so_far_would(method):
    canvas = fastseg.Canvas(PHOTO.repeat(2, axis=0).repeat(2, axis=1), background=1, method=method)
    paths = [np.linspace((60, 300), (500, 450), 20), np.linspace((30, 20), (560, 200), 20)]
    for label, points in [(2, paths[0]), (1, paths[1]), (2, paths[1][::-1] + 40), (0, paths[0])]:
        before = copy.copy(canvas)
        for count, point in enumerate(points, 1):
            canvas.preview([(300, 700)], label, extend=count > 1)  # which must leave no trace in the next piece
            canvas.stroke([point], label, extend=count > 1)
            whole = copy.copy(before)
            whole.stroke(points[:count], label)
            assert_array_equal(canvas.labels, whole.labels)


@pytest.mark.parametrize("axis", range(3))
def test_a_long_wide_stroke_lists_each_voxel_once(axis):
    turns = np.linspace(0, 2 * np.pi, 3000)
    points = np.insert(np.column_stack((60 + 30 * np.sin(turns), 60 + 30 * np.cos(turns))), axis, 7, axis=1)
    shape = (*[120] * axis, 9, *[120] * (2 - axis))
    trace(points[:2], 1, 20, axis, shape, None)
    tracemalloc.start()
    runs, _ = trace(points, 1, 20, axis, shape, None)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert runs[:, 1].sum() == pytest.approx(np.pi * (50**2 - 10**2), rel=0.01)
    assert peak < 200 * runs[:, 1].sum()
