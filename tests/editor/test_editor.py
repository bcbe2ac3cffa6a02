"""The kernel's half of the editor, driven by the messages that the browser sends."""

import gc
import subprocess
import sys
import weakref

import numpy as np
import pytest

import fastseg

IMAGE = np.random.default_rng(0).integers(0, 20, (60, 80, 3), np.uint8)
IMAGE[15:45, 10:35] += np.uint8([200, 0, 0])
IMAGE[20:40, 50:70] += np.uint8([0, 0, 200])


class View:
    """Holds the samples that a browser would, from the replies alone."""

    def __init__(self, editor, ranges=((0, 60, 1), (0, 80, 1)), axis=0, index=0, name="view"):
        self.editor = editor
        self.request = {"view": name, "ranges": ranges, "axis": axis, "index": index}
        self.request |= {"channel": 0, "contrast": None, "padding": 0}
        self.planes = np.zeros((2, *(len(range(*each)) for each in ranges)), np.uint32)
        self.send(whole=True)

    def send(self, *edits, whole=False):
        replies = []
        self.editor.send = lambda *reply: replies.append(reply)
        self.editor._handle_custom_msg({**self.request, "edits": edits, "whole": whole}, [])
        [(reply, self.buffers)] = replies
        if "rectangle" in reply:
            top, left, bottom, right = reply["rectangle"]
            for plane, buffer in zip(self.planes, self.buffers, strict=False):
                lengths, values = np.frombuffer(buffer, "<u4").reshape(-1, 2).T
                plane[top:bottom, left:right] = values.repeat(lengths).reshape(bottom - top, right - left)
        return reply


def stroke(label, *points, extend=False, axis=0):
    return {"kind": "stroke", "points": points, "label": label, "radius": 2, "extend": extend, "axis": axis}


def marked(*labels, dtype=np.uint8):
    scribbles = np.zeros(IMAGE.shape[:2], dtype)
    scribbles[30, 20 : 20 + len(labels)] = labels
    return scribbles


def test_every_label_is_an_object_until_the_background_brush_is_used():
    view = View(editor := fastseg.edit(IMAGE))
    assert not editor.labels.any()
    view.send(stroke(2, (25, 20), (35, 25)), {"kind": "add"}, stroke(3, (30, 60)))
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
        choices = [stroke(label, *rng.uniform(-10, 90, (2, 2)).tolist()), {"kind": "undo"}, {"kind": "redo"}]
        assert not view.send(*rng.choice(choices, 2, p=[0.7, 0.2, 0.1]))["error"]
        assert np.array_equal(view.planes, [editor.labels[visible], editor.scribbles[visible]])


@pytest.mark.parametrize("axis", range(3))
def test_a_view_of_a_volume_follows_strokes_in_any_slice(axis):
    volume = np.zeros((20, 20, 20))
    volume[4:15, 5:16, 6:17] = 1
    view = View(editor := fastseg.edit(volume), ((0, 20, 1), (0, 20, 1)), axis, index=8)
    view.send(stroke(2, (10, 10, 10), axis=axis))
    assert not view.planes[1].any()
    assert view.planes[0].any()
    assert np.array_equal(view.planes[0], editor.labels.take(8, axis))


def test_only_the_changed_rectangle_travels():
    view = View(fastseg.edit(IMAGE))
    view.send(stroke(2, (25, 20), (35, 25)), stroke(1, (5, 5), (5, 75)))
    top, left, bottom, right = view.send(stroke(2, (20, 20)))["rectangle"]
    assert (bottom - top) * (right - left) < 60 * 80 / 4
    assert "rectangle" not in view.send({"kind": "redo"})
    assert not any(view.buffers)


def test_a_drag_is_one_undo_step():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 15)))
    view.send(stroke(2, (30, 30), extend=True))
    assert editor.scribbles[30, 15:31].all()
    assert not view.send({"kind": "undo"})["can_undo"]
    assert not editor.scribbles.any()


def test_a_drag_that_starts_on_its_own_marks_is_a_step_of_its_own():
    view = View(editor := fastseg.edit(IMAGE))
    view.send(stroke(2, (30, 15)))
    before = editor.scribbles
    view.send(stroke(2, (30, 15)), stroke(2, (30, 30), extend=True), {"kind": "undo"})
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
    assert "box" in view.send({"kind": "box", "label": 2, "box": [30, 30, 10, 10]}, stroke(2, (30, 20)))["error"]
    assert editor.scribbles[30, 20] == 2


def test_a_closed_editor_frees_its_canvas():
    editor = fastseg.edit(IMAGE)
    canvas = weakref.ref(editor._canvas)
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
