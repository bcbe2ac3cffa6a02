"""Use the editor as a person would, then compare the kernel's arrays and the screen with what was drawn."""

import itertools

import numpy as np
import pytest

import fastseg

from .drawing import (
    DISC,
    IMAGE,
    IN_DISC,
    IN_SQUARE,
    ON_GROUND,
    SHAPE,
    SQUARE,
    assert_stroke,
    chip_color,
    dispatch,
    distance_to,
    draw,
    iou,
    on_screen,
    overlay_of,
    show,
    touch,
)

SLOW_KERNEL = """
import os, time
requests = []
def wait_for_go(widget, request, buffers):
    if request.get("edits"):
        requests.append(request)
        while not os.path.exists("go"):
            time.sleep(0.01)
    editor._receive(widget, request, buffers)
editor.on_msg(editor._receive, remove=True)
editor.on_msg(wait_for_go)
"""


def test_draw_erase_undo_zoom_and_draw_again(notebook):
    show(notebook)
    draw(notebook, IN_DISC)
    first = notebook.value("editor.scribbles")
    assert_stroke(notebook, first == 2, IN_DISC)
    labels = notebook.value("editor.labels")
    assert set(np.unique(labels)) == {0, 2}
    assert iou(labels == 2, DISC) > 0.95

    draw(notebook, ON_GROUND, key="1")
    second = notebook.value("editor.scribbles")
    assert_stroke(notebook, second == 1, ON_GROUND)

    rubbed = [(5, 160), (40, 160)]
    draw(notebook, rubbed, key="e")
    erased = notebook.value("editor.scribbles")
    assert not erased[distance_to(rubbed) < 1.5].any()
    assert np.array_equal(erased[distance_to(rubbed) > 3], second[distance_to(rubbed) > 3])

    for keys, expected in [("Control+z", second), ("Control+z", first), ("Control+Shift+z", second)]:
        notebook.page.keyboard.press(keys)
        assert np.array_equal(notebook.value("editor.scribbles"), expected)

    notebook.control("zoomIn").click()
    notebook.page.keyboard.press("+")
    notebook.control("add").click()
    notebook.settle()
    draw(notebook, IN_SQUARE, zoom=2.25)
    marks, labels = notebook.value("editor.scribbles, editor.labels")
    assert_stroke(notebook, marks == 3, IN_SQUARE, zoom=2.25)
    assert np.array_equal(labels, fastseg.segment(IMAGE, marks, background=1))
    assert iou(labels == 3, SQUARE) > 0.95
    disc, square, ground = on_screen(notebook, "overlay", [(120, 150), (145, 215), (120, 182)], zoom=2.25)
    assert disc == pytest.approx([*chip_color(notebook, "Label 2"), 102], abs=2)
    assert square == pytest.approx([*chip_color(notebook, "Label 3"), 102], abs=2)
    assert ground[3] == 0


def test_patches_leave_the_same_screen_as_a_reload(notebook):
    show(notebook, arguments="names={2: 'disc', 3: 'square'}")
    draw(notebook, IN_DISC)
    draw(notebook, IN_SQUARE, key="3")
    draw(notebook, [(80, 110), (160, 100)], key="1")
    draw(notebook, [(70, 110), (130, 105)], key="e")
    before = notebook.value("editor.scribbles")
    patched = overlay_of(notebook.editor)

    notebook.command("docmanager:save")
    notebook.page.reload()
    notebook.settle()
    assert overlay_of(notebook.editor) == patched
    assert notebook.editor.locator(".fastseg-labels button").all_inner_texts() == [
        "Background",
        "disc",
        "square",
    ]
    notebook.control("undo").click()
    assert (notebook.value("editor.scribbles") != before).any()
    notebook.control("redo").click()
    assert np.array_equal(notebook.value("editor.scribbles"), before)


def test_the_mask_follows_the_pointer_before_it_is_released(notebook):
    show(notebook)
    mouse = notebook.page.mouse
    mouse.move(*notebook.to_page(SHAPE)(120, 100))
    mouse.down()
    assert on_screen(notebook, "overlay", [(120, 140), (120, 240)])[:, 3].tolist() == [102, 0]
    mouse.move(*notebook.to_page(SHAPE)(120, 235), steps=5)
    assert on_screen(notebook, "overlay", [(135, 250)])[0, 3] == 102
    mouse.up()
    assert "Updated in" in notebook.editor.locator("[data-part=status]", has_text="ms").inner_text()


def test_events_merge_behind_a_slow_kernel_and_none_is_lost(notebook):
    show(notebook, then=SLOW_KERNEL)
    zigzag = [(30 + 160 * (index % 2), 20 + 25 * index) for index in range(10)]
    draw(notebook, zigzag, steps=6)
    draw(notebook, [(220, 20), (220, 300)], key="1")
    notebook.editor.get_by_text("Waiting for the kernel").wait_for()
    (notebook.folder / "go").touch()
    marks, requests = notebook.value("editor.scribbles, len(requests)")
    assert requests == 2
    assert_stroke(notebook, marks == 2, zigzag)
    assert_stroke(notebook, marks == 1, [(220, 20), (220, 300)])
    notebook.control("undo").dblclick()
    assert not notebook.value("editor.scribbles").any()
    assert notebook.control("undo").is_disabled()


def test_a_finger_draws_and_two_pinch_without_leaving_a_mark(notebook):
    show(notebook)
    touch(notebook, *([point] for point in IN_DISC))
    drawn = notebook.value("editor.scribbles")
    assert_stroke(notebook, drawn == 2, IN_DISC)
    touch(notebook, *([(119.5, 159.5 - spread), (119.5, 159.5 + spread)] for spread in (40, 60, 80)))
    assert np.array_equal(notebook.value("editor.scribbles"), drawn)
    draw(notebook, IN_SQUARE, key="1", zoom=2)
    assert_stroke(notebook, notebook.value("editor.scribbles") == 1, IN_SQUARE, zoom=2)


def test_a_pen_draws(notebook):
    show(notebook)
    kinds = ["mousePressed", "mouseMoved", "mouseMoved", "mouseReleased"]
    places = itertools.starmap(notebook.to_page(SHAPE), [*IN_DISC, IN_DISC[-1]])
    events = [{"type": kind, "x": x, "y": y} for kind, (x, y) in zip(kinds, places, strict=True)]
    dispatch(notebook, "Input.dispatchMouseEvent", events=events, pointerType="pen", button="left", force=0.5)
    assert_stroke(notebook, notebook.value("editor.scribbles") == 2, IN_DISC)


def test_a_pan_and_a_wheel_zoom_keep_strokes_under_the_pointer(notebook):
    show(notebook)
    keyboard, mouse = notebook.page.keyboard, notebook.page.mouse
    x, y = notebook.to_page(SHAPE)(119.5, 159.5)
    mouse.move(x, y)
    keyboard.down("Control")
    mouse.wheel(0, -100)
    mouse.wheel(0, -100)
    keyboard.up("Control")
    notebook.settle()
    keyboard.down("Space")
    notebook.drag([(x, y), (x + 80, y - 50)])
    keyboard.up("Space")
    assert not notebook.value("editor.scribbles").any()
    to_page = notebook.to_page(SHAPE, 2.25)
    notebook.drag([np.add(to_page(*point), (80, -50)) for point in IN_DISC])
    assert_stroke(notebook, notebook.value("editor.scribbles") == 2, IN_DISC, zoom=2.25)


def test_box_lock_and_remove_the_box(notebook):
    show(notebook)
    draw(notebook, [(179.5, 169.5), (59.5, 49.5)], key="x")
    boxes, labels = notebook.value("editor.boxes, editor.labels")
    assert boxes == {2: (60, 50, 180, 170)}
    assert iou(labels == 2, DISC) > 0.95
    notebook.control("lock").click()
    draw(notebook, [(10, 10)])
    assert notebook.value("editor.boxes") == boxes
    assert notebook.editor.locator(".fastseg-locked").all_inner_texts() == ["Label 2"]
    assert "Label 2 is locked" in notebook.editor.inner_text()
    notebook.control("lock").click()
    draw(notebook, [(10, 10)])
    assert notebook.value("editor.boxes") == {}


def test_names_stay_text_and_keys_stay_in_the_editor(notebook):
    given, typed = "<img src=x onerror=alert(1)>", "<b>bé & x</b> dd"
    show(notebook, arguments=f"names={{1: {given!r}}}, background=1")
    notebook.page.keyboard.press("r")
    notebook.page.keyboard.type(f"{typed}\n")
    assert notebook.value("editor.names") == {1: given, 2: typed}
    assert notebook.editor.locator(".fastseg-labels button").all_inner_texts() == [given, typed]
    assert notebook.editor.locator("img, b").count() == 0
    notebook.page.keyboard.type("abxddm1", delay=20)
    notebook.settle()
    assert notebook.page.locator(".jp-Cell").count() == notebook.page.locator(".jp-CodeCell").count() == 1


def test_brush_size_and_opacity(notebook):
    show(notebook)
    notebook.control("size").fill("44")
    notebook.control("opacity").fill("80")
    notebook.editor.focus()
    draw(notebook, [(120, 110)], key="]")
    area = np.pi * (23 * SHAPE[0] / notebook.stage.bounding_box()["height"]) ** 2
    assert notebook.value("editor.scribbles.astype(bool).sum()") == pytest.approx(area, rel=0.06)
    assert on_screen(notebook, "overlay", [(120, 140)])[0, 3] == 204


def test_channel_window_and_level(notebook):
    image = np.stack([np.where(DISC, 3000, 1000), np.where(SQUARE, 90, 10)], axis=-1).astype(np.uint16)
    image[0, 0] = 65535
    show(notebook, image)
    places = [(120, 110), (120, 240)]
    assert on_screen(notebook, "picture", places)[:, 0].tolist() == [255, 0]
    notebook.control("channel").select_option("1")
    assert on_screen(notebook, "picture", places)[:, 0].tolist() == [0, 255]
    for name, value in [("window", "255"), ("level", "127.5")]:
        notebook.control(name).fill(value)
        notebook.control(name).press("Enter")
        notebook.settle()
    assert on_screen(notebook, "picture", places)[:, 0].tolist() == [10, 90]
    notebook.control("auto").click()
    assert on_screen(notebook, "picture", places)[:, 0].tolist() == [0, 255]


def test_a_volume_is_drawn_in_the_chosen_slice_along_any_axis(notebook):
    volume = np.zeros((40, 60, 80), np.uint8)
    volume[10:30, 15:45, 20:60] = 200
    show(notebook, volume)
    notebook.control("slice").fill("14")
    notebook.editor.focus()
    draw(notebook, [(25, 30), (25, 50)], key="ArrowUp", shape=(60, 80))
    notebook.control("axis").select_option("2")
    notebook.settle()
    notebook.editor.focus()
    draw(notebook, [(3, 5), (3, 55)], key="1", shape=(40, 60))
    marks, labels = notebook.value("editor.scribbles, editor.labels")
    assert np.array_equal(np.argwhere(marks == 2), [(15, 25, column) for column in range(30, 51)])
    assert np.array_equal(np.argwhere(marks == 1), [(3, row, 39) for row in range(5, 56)])
    assert iou(labels == 2, volume > 0) > 0.9
    assert on_screen(notebook, "overlay", [(20, 30), (35, 30)], (40, 60))[:, 3].tolist() == [102, 0]
    notebook.page.keyboard.press("2")
    draw(notebook, [(4.5, 9.5), (34.5, 49.5)], key="x", shape=(40, 60))
    assert notebook.value("editor.boxes") == {2: (5, 10, 0, 35, 50, 80)}


def test_an_image_larger_than_the_screen(notebook):
    large = IMAGE.repeat(7, axis=0).repeat(7, axis=1)
    show(notebook, large)
    points = (7 * np.array(IN_DISC)).tolist()
    draw(notebook, points, shape=large.shape[:2])
    assert_stroke(notebook, notebook.value("editor.scribbles") == 2, points)
    assert on_screen(notebook, "overlay", [(120, 156), (120, 163)])[:, 3].tolist() == [102, 0]


def test_a_second_view_follows_the_first(notebook):
    notebook.show("import fastseg, numpy\neditor = fastseg.edit(numpy.eye(240, 320))\ndisplay(editor, editor)")
    second = notebook.page.locator(".fastseg[tabindex]").nth(1)
    notebook.stage.scroll_into_view_if_needed()
    blank = overlay_of(notebook.editor)
    draw(notebook, IN_DISC)
    notebook.settle()
    second.and_(notebook.page.locator("[aria-busy=false]")).wait_for()
    assert overlay_of(second) == overlay_of(notebook.editor) != blank


def test_drawing_takes_the_keyboard_from_another_cell(lab):
    with lab.notebook(device_scale_factor=2) as notebook:
        show(notebook)
        notebook.command("notebook:insert-cell-below")
        other = notebook.page.locator(".jp-Cell .cm-content").last
        other.click()
        notebook.page.keyboard.type("kept")
        draw(notebook, IN_DISC)
        assert_stroke(notebook, notebook.value("editor.scribbles") == 2, IN_DISC)
        notebook.page.keyboard.press("x")
        notebook.page.keyboard.press("Control+z")
        assert not notebook.value("editor.scribbles").any()
        assert notebook.page.locator(".jp-Cell").count() == 2
        assert other.inner_text() == "kept"


def test_a_preview_shows_what_a_click_would_give_and_changes_nothing(notebook):
    show(notebook)
    notebook.page.mouse.move(*notebook.to_page(SHAPE)(120, 110))
    preview = notebook.part("preview")
    preview.wait_for()
    shown, corner = preview.bounding_box(), notebook.to_page(SHAPE)(70.5, 60.5)
    assert (shown["x"], shown["y"]) == pytest.approx(corner, abs=5)
    tinted = (
        "(c) => c.getContext('2d').getImageData(0, 0, c.width, c.height).data.filter((v, i) => i % 4 == 3 && v).length"
    )
    area = preview.evaluate(tinted)
    assert not notebook.value("editor.labels").any()
    draw(notebook, [(120, 110)])
    assert (notebook.value("editor.labels") == 2).sum() == area
    assert preview.is_hidden()


def test_right_click_plain_brush_solving_afresh_and_deleting(notebook):
    show(notebook, arguments="names={2: 'disc', 3: 'square'}")
    draw(notebook, IN_DISC)
    draw(notebook, ON_GROUND, button="right")
    assert notebook.page.locator(".lm-Menu").count() == 0
    assert_stroke(notebook, notebook.value("editor.scribbles") == 1, ON_GROUND)
    notebook.page.keyboard.press("3")
    draw(notebook, IN_SQUARE, key="p")
    assert_stroke(notebook, notebook.value("editor.labels") == 3, IN_SQUARE)

    notebook.control("delete").click()
    assert 3 not in notebook.value("editor.labels")
    assert notebook.chips.all_inner_texts() == ["Background", "disc"]

    draw(notebook, [(120, 110)], key="b", button="right")
    draw(notebook, [(220, 250)])
    local = notebook.value("editor.labels")
    notebook.control("resolve").click()
    marks, labels = notebook.value("editor.scribbles, editor.labels")
    assert np.array_equal(labels, fastseg.segment(IMAGE, marks, background=1))
    assert not np.array_equal(labels, local)


def test_the_zoom_is_a_percentage(notebook):
    show(notebook)
    fitted = notebook.stage.bounding_box()["height"] / SHAPE[0]
    assert notebook.control("zoom").inner_text() == f"{fitted:.0%}"
    notebook.page.keyboard.press("+")
    assert float(notebook.control("zoom").inner_text()[:-1]) == pytest.approx(150 * fitted, abs=0.5)
