"""Paint with the mouse in a real napari. With SCREENSHOTS set to a folder, pictures of it are left there."""

import os
import sys
from pathlib import Path

import napari
import numpy as np
import pytest
import skimage.data
from numpy.testing import assert_array_equal
from qtpy.QtCore import QPoint, Qt

import fastseg

PATIENCE_MS = 240_000  # The first start may have to compile the kernels.
ROWS, COLUMNS = np.indices((120, 160))
DISC = np.hypot(ROWS - 60, COLUMNS - 55) < 30
SQUARE = (abs(ROWS - 60) < 20) & (abs(COLUMNS - 125) < 20)
IMAGE = np.select([DISC, SQUARE], [200, 120], 40) + np.random.default_rng(0).integers(0, 12, DISC.shape)


class User:
    def __init__(self, viewer, qtbot):
        self.viewer, self.qtbot = viewer, qtbot
        _, self.panel = viewer.window.add_plugin_dock_widget("fastseg")
        self.canvas = viewer.window._qt_viewer.canvas

    def start(self):
        self.qtbot.mouseClick(self.panel.start.native, Qt.MouseButton.LeftButton)
        self.wait_until_ready()
        self.result, self.scribbles = self.viewer.layers[-2:]
        self.scribbles.brush_size = 4

    def wait_until_ready(self):
        self.qtbot.waitUntil(lambda: "Preparing" not in self.panel.status.value, timeout=PATIENCE_MS)
        self.qtbot.wait(100)

    def place(self, point):
        """Of a (row, column) in the slice on screen."""
        camera, size = self.viewer.scene.camera, self.canvas.native.size()
        y, x = (np.multiply(point, self.scribbles.scale[-2:]) - camera.center[-2:]) * camera.zoom
        return QPoint(round(size.width() / 2 + x), round(size.height() / 2 + y))

    def drag(self, label, points, release=True):
        self.scribbles.selected_label = label
        self.qtbot.mousePress(self.canvas.native, Qt.MouseButton.LeftButton, pos=self.place(points[0]))
        for point in points[1:]:
            self.qtbot.wait(40)  # napari drops moves that come faster
            self.qtbot.mouseMove(self.canvas.native, self.place(point))
        self.qtbot.wait(100)
        if release:
            self.release(points[-1])

    def release(self, point):
        self.qtbot.mouseRelease(self.canvas.native, Qt.MouseButton.LeftButton, pos=self.place(point))
        self.qtbot.wait(100)

    def undo(self, redo=False):
        shift = Qt.KeyboardModifier.ShiftModifier if redo else Qt.KeyboardModifier.NoModifier
        self.qtbot.keyClick(self.canvas.native, Qt.Key.Key_Z, Qt.KeyboardModifier.ControlModifier | shift)
        self.qtbot.wait(100)

    def screenshot(self, name):
        folder = os.environ.get("SCREENSHOTS")
        return self.viewer.screenshot(folder and str(Path(folder, name)), canvas_only=False, flash=False)


@pytest.fixture
def user(qtbot):
    viewer = napari.Viewer()
    viewer.window.resize(1200, 760)
    yield User(viewer, qtbot)
    viewer.close()


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def test_the_result_follows_the_brush_before_it_lifts(user):
    user.viewer.add_image(IMAGE)
    user.start()
    user.drag(1, [(50, 45), (60, 55), (70, 60)], release=False)
    assert iou(user.result.data == 1, DISC) > 0.95
    user.release((70, 60))
    assert_array_equal(user.result.data, fastseg.segment(IMAGE, user.scribbles.data))


def test_undo_and_redo_bring_back_the_very_pictures(user):
    user.viewer.add_image(skimage.data.coffee(), name="coffee")
    user.start()
    pictures = [user.result.data.copy()]
    for label, points in [
        (2, [(60, 215), (110, 300), (200, 250), (330, 200), (360, 300), (250, 450)]),
        (1, [(370, 45), (200, 35), (30, 60)]),
        (1, [(30, 480), (200, 560), (370, 520)]),
        (3, [(250, 365), (300, 355)]),
        (2, [(250, 120), (290, 130)]),
    ]:
        user.drag(label, points)
        pictures.append(user.result.data.copy())
    shown = user.screenshot("napari-photo.png")
    assert not np.array_equal(pictures[-1], fastseg.segment(skimage.data.coffee(), user.scribbles.data))

    user.panel.resolve.native.click()
    assert_array_equal(user.result.data, fastseg.segment(skimage.data.coffee(), user.scribbles.data))
    for picture in pictures[-2::-1]:
        user.undo()
        assert_array_equal(user.result.data, picture)
    assert (user.screenshot("napari-undone.png") != shown).any(axis=-1).mean() > 0.1
    for picture in pictures[1:]:
        user.undo(redo=True)
        assert_array_equal(user.result.data, picture)


def test_all_alike_is_live_and_an_undo_takes_the_switch_back(user):
    twins = DISC | np.roll(DISC, 70, 1)
    user.viewer.add_image(np.where(twins, 200, 40) + np.random.default_rng(0).integers(0, 12, DISC.shape))
    user.start()
    user.drag(2, [(60, 30), (60, 55), (80, 55)])
    assert iou(user.result.data == 2, DISC) > 0.95
    user.panel.alike.value = True
    user.drag(1, [(10, 10), (20, 80), (60, 90)], release=False)
    assert iou(user.result.data == 2, twins) > 0.9
    user.release((60, 90))
    user.screenshot("napari-alike.png")
    user.undo()
    assert user.panel.alike.value
    user.undo()
    assert not user.panel.alike.value and not user.result.data.any()


def test_a_volume_takes_its_scale_as_spacing(user):
    z, y, x = np.indices((20, 90, 90))
    ball = np.linalg.norm([4 * (z - 10), y - 45, x - 45], axis=0) < 28
    volume = 100 * ball + np.random.default_rng(0).normal(0, 25, ball.shape)
    image = user.viewer.add_image(volume, scale=(4, 1, 1))
    user.start()
    user.drag(2, [(35, 35), (45, 45), (55, 50)])
    user.screenshot("napari-slice.png")
    assert iou(user.result.data == 2, ball) > 0.85
    marks, thick = user.scribbles.data, user.result.data.copy()
    assert_array_equal(thick, fastseg.segment(volume, marks, spacing=(4, 1, 1)))
    user.viewer.dims.ndisplay = 3
    user.viewer.scene.camera.angles = (20, 30, 40)
    user.screenshot("napari-volume.png")

    image.scale = (1, 1, 1)
    user.wait_until_ready()
    assert user.result.scale.tolist() == user.scribbles.scale.tolist() == [1, 1, 1]
    assert_array_equal(user.result.data, fastseg.segment(volume, marks))
    assert not np.array_equal(user.result.data, thick)


def test_it_starts_from_a_layer_of_ones_own_and_stops_with_it(user):
    marks = np.zeros(IMAGE.shape, np.uint8)
    marks[60, 50:60], marks[60, 120:130] = 2, 3
    user.viewer.add_image(IMAGE)
    user.panel.scribbles.value = user.viewer.add_labels(marks)
    user.panel.background.value = 1
    user.start()
    assert user.result.data[[60, 60, 5], [40, 115, 5]].tolist() == [2, 3, 0]
    user.scribbles.contour = 1
    user.scribbles.mode = "erase"
    user.scribbles.brush_size = 30
    user.drag(3, [(60, 122), (60, 128)])
    assert set(np.unique(user.result.data)) == {0, 2}
    user.undo()
    assert iou(user.result.data == 3, SQUARE) > 0.95
    user.viewer.layers.remove(user.scribbles)
    assert "Stopped" in user.panel.status.value


@pytest.mark.parametrize(("image", "cause"), [(None, "Open an image"), (np.zeros((5, 6, 7, 8)), "4 axes")])
def test_what_cannot_be_segmented_is_said(user, image, cause):
    if image is not None:
        user.viewer.add_image(image)
    user.panel.start.native.click()
    user.wait_until_ready()
    assert cause in user.panel.status.value


def test_another_method_is_prepared_aside_or_says_what_it_lacks(user, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    user.viewer.add_image(IMAGE)
    user.start()
    user.drag(1, [(50, 45), (60, 55), (70, 60)])
    user.panel.method.value = "semantic"
    assert "Preparing" in user.panel.status.value
    user.wait_until_ready()
    assert "[semantic]" in user.panel.status.value
    monkeypatch.undo()
    user.panel.method.value = "atp"
    user.wait_until_ready()
    assert_array_equal(user.result.data, fastseg.segment(IMAGE, user.scribbles.data, method="atp"))
