"""The kernel's half of the editor, driven by the messages that the browser sends."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest
import skimage.data
from views import IMAGE, REDO, UNDO, View, box, delete, name, stroke

import fastseg


def marked(*labels, dtype=np.uint8):
    scribbles = np.zeros(IMAGE.shape[:2], dtype)
    scribbles[30, 20 : 20 + len(labels)] = labels
    return scribbles


def test_every_label_is_an_object_until_the_background_brush_is_used():
    view = View(editor := fastseg.edit(IMAGE))
    assert not editor.labels.any()
    view.send(stroke(2, (25, 20), (35, 25)), name(3, ""), stroke(3, (30, 60)))
    assert editor.labels[[20, 25, 2], [15, 55, 2]].tolist() == [2, 3, 0]
    view.send(stroke(1, (5, 5), (5, 75)))
    assert editor.labels[[20, 25, 55], [15, 55, 2]].tolist() == [2, 3, 1]


@pytest.mark.parametrize("method", ["fused", "atp", "lgc"])
def test_options_reach_the_canvas(method):
    options = {"method": method, "channel_axis": 0, "background": 7, "mask": np.tri(60, 80, 50, bool)}
    editor = fastseg.edit(planar := np.moveaxis(IMAGE, -1, 0), **options)
    View(editor).send(stroke(1, (25, 20), (35, 25)), stroke(7, (55, 5), (55, 75)))
    assert np.array_equal(editor.labels, fastseg.segment(planar, editor.scribbles, **options))


@pytest.mark.parametrize("ranges", [((0, 60, 1), (0, 80, 1)), ((6, 50, 3), (14, 80, 7)), ((20, 31, 1), (5, 22, 1))])
def test_patches_keep_the_view_equal_to_the_kernels_arrays(ranges):
    rng = np.random.default_rng(1)
    view = View(editor := fastseg.edit(IMAGE, names={300: "wide"}), ranges)
    visible = tuple(slice(*each) for each in ranges)
    for _ in range(30):
        label = int(rng.choice([0, 1, 300]))
        choices = [stroke(label, *rng.uniform(-10, 90, (2, 2)).tolist()), UNDO, REDO]
        assert not view.send(*rng.choice(choices, 2, p=[0.7, 0.2, 0.1]))["error"]
        assert np.array_equal(view.planes, [editor.labels[visible], editor.scribbles[visible]])


@pytest.mark.parametrize("axis", range(3))
def test_a_view_of_a_volume_follows_strokes_in_any_slice(axis):
    volume = np.zeros((20, 20, 20))
    volume[4:15, 5:16, 6:17] = 1
    view = View(editor := fastseg.edit(volume), ((0, 20, 1), (0, 20, 1)), axis, index=8)
    view.send(stroke(2, (10, 10), plane=axis, index=10))
    assert not view.planes[1].any()
    assert view.planes[0].any()
    assert np.array_equal(view.planes[0], editor.labels.take(8, axis))


def test_only_the_changed_rectangle_travels():
    view = View(fastseg.edit(IMAGE))
    view.send(stroke(2, (25, 20), (35, 25)), stroke(1, (5, 5), (5, 75)))
    top, left, bottom, right = view.send(stroke(2, (20, 20)))["rectangle"]
    assert (bottom - top) * (right - left) < 60 * 80 / 4
    assert "rectangle" not in view.send(REDO)
    assert not view.buffers


def test_a_drag_is_one_undo_step():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 15)))
    view.send(stroke(2, (30, 30), extend=True))
    assert editor.scribbles[30, 15:31].all()
    assert not view.send(UNDO)["state"]["can_undo"]
    assert not editor.scribbles.any()


def test_a_drag_that_starts_on_its_own_marks_is_a_step_of_its_own():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 15)))
    before = editor.scribbles
    view.send(stroke(2, (30, 15)), stroke(2, (30, 30), extend=True), UNDO)
    assert np.array_equal(editor.scribbles, before)


def test_a_drag_never_joins_on_to_another_views_stroke():
    editor = fastseg.edit(IMAGE)
    first, second = View(editor), View(editor, name="other")
    first.send(stroke(2, (30, 15)))
    second.send(stroke(2, (30, 65)))
    first.send(stroke(2, (30, 17), extend=True))
    assert editor.scribbles[30, [17, 40, 65]].tolist() == [2, 0, 2]


def test_a_refused_edit_is_reported_and_the_next_still_counts():
    view = View(editor := fastseg.edit(IMAGE))
    assert "is -1" in view.send(stroke(-1, (5, 5)), stroke(2, (30, 20)))["error"]
    assert editor.scribbles[30, 20] == 2


def test_a_closed_editor_frees_its_canvas():
    editor = fastseg.edit(IMAGE)
    canvas = weakref.ref(editor._session.canvas)
    editor.close()
    del editor
    gc.collect()
    assert canvas() is None


def test_arrays_are_snapshots():
    view = View(editor := fastseg.edit(IMAGE))
    labels, scribbles = editor.labels, editor.scribbles
    view.send(stroke(2, (30, 20)))
    assert editor.labels.any()
    assert not labels.any()
    assert not scribbles.any()


@pytest.mark.parametrize(
    ("arguments", "names"),
    [
        ({}, {1: "Background", 2: "Label 2"}),
        ({"names": {np.int64(5): "cat"}}, {1: "Background", 5: "cat"}),
        ({"names": {1: "cup", 2: "spoon"}}, {1: "cup", 2: "spoon", 3: "Background"}),
        ({"names": {1: "cup"}, "scribbles": marked(1, 2)}, {1: "cup", 2: "Label 2", 3: "Background"}),
        ({"names": {1: "table"}, "background": 1}, {1: "table", 2: "Label 2"}),
        ({"names": {1: "cup", 4: "background"}}, {1: "cup", 4: "background"}),
        ({"background": 0}, {1: "Label 1"}),
        ({"background": None}, {1: "Label 1"}),
        ({"background": np.uint8(9)}, {1: "Label 1", 9: "Background"}),
        ({"scribbles": marked(1, 200)}, {1: "Background", 200: "Label 200"}),
        ({"scribbles": marked(1, 3, dtype=float)}, {1: "Background", 3: "Label 3"}),
        ({"scribbles": marked(1)}, {1: "Label 1", 2: "Background"}),
        ({"scribbles": marked(1, dtype=bool)}, {1: "Label 1", 2: "Background"}),
        ({"boxes": {1: (10, 5, 50, 40)}}, {1: "Label 1", 2: "Background"}),
    ],
)
def test_brushes(arguments, names):
    assert fastseg.edit(IMAGE, **arguments).names == names


@pytest.mark.parametrize(
    ("arguments", "error", "cause"),
    [
        ({"names": ["cat"]}, TypeError, "names"),
        ({"names": {"cat": 2}}, TypeError, "names"),
        ({"names": {0: "nothing"}}, ValueError, "label.*is 0"),
        ({"names": {256: "cat"}, "scribbles": marked(2)}, ValueError, "256.*uint8"),
        ({"scribbles": marked(2**32, dtype=np.int64)}, ValueError, "4294967296"),
        ({"scribbles": np.ones((3, 3), int)}, ValueError, "scribbles"),
        ({"scribbles": marked(2), "resume": "session.npz"}, ValueError, "resume"),
    ],
)
def test_bad_arguments_name_the_cause(arguments, error, cause):
    with pytest.raises(error, match=cause):
        fastseg.edit(IMAGE, **arguments)


def test_without_anywidget_only_edit_fails_and_it_names_the_extra():
    code = "import sys; sys.modules['anywidget'] = None; from fastseg import *; print('imported'); edit([[0]])"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert run.stdout == "imported\n"
    assert "ImportError: fastseg.edit needs the 'widget' extra" in run.stderr


def test_a_request_that_comes_twice_is_applied_once():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 20)), stroke(1, (5, 5)))
    view.send(UNDO)
    view.send(UNDO, again=True, whole=True)
    assert editor.scribbles[[30, 5], [20, 5]].tolist() == [2, 0]


@pytest.mark.parametrize(
    "idle",
    [
        [stroke(2, (-9, 30)), stroke(2, (-9, 60), extend=True)],
        [box(2, (20.2, 10), (20.4, 60))],
        [box(2, (-20, 10), (-5, 60))],
        [{"kind": "unbox", "label": 2}],
    ],
)
def test_what_reaches_no_pixel_is_no_edit(idle):
    view = View(fastseg.edit(IMAGE))
    reply = view.send(stroke(2, (30, 20)), UNDO, *idle)
    assert (reply["error"], reply["state"]["can_undo"], reply["state"]["can_redo"]) == ("", False, True)


def test_a_drag_from_the_margin_counts_from_the_edge_and_is_a_step_of_its_own():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 60)), stroke(2, (30, -20)), stroke(2, (30, 20), extend=True))
    assert editor.scribbles[30, :21].all()
    view.send(UNDO)
    assert editor.scribbles[30, [10, 60]].tolist() == [0, 2]


def test_a_box_keeps_its_depth_only_on_a_slice_that_it_reaches():
    view = View(editor := fastseg.edit(np.zeros((20, 60, 80)), boxes={2: (3, 5, 5, 8, 30, 30)}))
    view.send(box(2, (9.5, 9.5), (39.5, 49.5), index=7))
    assert editor.boxes == {2: (3, 10, 10, 8, 40, 50)}
    reply = view.send(box(2, (9.5, 9.5), (39.5, 49.5), index=8))
    assert editor.boxes == {2: (0, 10, 10, 20, 40, 50)}
    assert reply["slice"]["boxes"] == [{"label": 2, "rectangle": [10, 10, 40, 50]}]


@pytest.mark.parametrize("ranges", [((0, 60, 1), (0, 80, 1)), ((18, 50, 3), (14, 80, 7))])
def test_a_preview_is_what_the_click_then_gives(ranges):
    view = View(editor := fastseg.edit(IMAGE), ranges)
    reply = view.send(hover={"point": (30, 20), "label": 2, "radius": 2})
    previewed = view.unpack("preview", reply["previewed"], np.zeros_like(view.planes[0]))
    assert previewed.any() and not editor.labels.any()
    view.send(stroke(2, (30, 20)))
    assert np.array_equal(previewed, view.planes[0] == 2)


@pytest.mark.parametrize("start", [{"boxes": {2: (10, 5, 50, 40)}}, {"prior": {2: IMAGE[..., 0] > 99}}])
def test_a_deleted_label_stays_gone_until_undo(start):
    view = View(editor := fastseg.edit(IMAGE, names={2: "red", 3: "blue"}, **start))
    view.send(stroke(3, (30, 60)), stroke(2, (55, 75), plain=True))
    before = editor.labels
    reply = view.send(delete(2), {"kind": "resolve"})
    assert editor.names == {1: "Background", 3: "blue"} and reply["state"]["reserved"] == [2]
    assert 2 not in editor.labels and not editor.boxes
    view.send(UNDO, UNDO)
    assert editor.names[2] == "red"
    assert np.array_equal(editor.labels, before)


def test_the_only_object_keeps_its_number_when_it_is_deleted():
    View(editor := fastseg.edit(IMAGE)).send(stroke(2, (30, 20)), delete(2))
    assert editor.names == {1: "Background", 2: "Label 2"} and not editor.labels.any()


def test_a_locked_slice_says_so():
    view = View(editor := fastseg.edit(np.zeros((5, 60, 80))))
    reply = view.send({"kind": "lockSlice", "plane": 0, "index": 0}, stroke(2, (9, 9)))
    assert reply["slice"]["is_locked"] and "slice is locked" in reply["error"]
    view.send({"kind": "lockSlice", "plane": 0, "index": 0}, stroke(2, (9, 9)))
    assert editor.scribbles[0, 9, 9] == 2


@pytest.mark.parametrize(
    ("image", "color"),
    [(skimage.data.coffee(), (0, 158, 115)), (np.eye(9), (213, 94, 0))],
    ids=["green on orange", "as in an overlay on grey"],
)
def test_the_first_mask_stands_out(image, color):
    assert View(fastseg.edit(image), ((0, 9, 1), (0, 9, 1))).send()["state"]["brushes"][1]["color"] == color
