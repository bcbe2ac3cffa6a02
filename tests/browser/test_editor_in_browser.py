"""Use the editor as a person would, then compare the kernel's arrays and the screen with what was drawn."""

import itertools

import numpy as np
import pytest

import fastseg
from fastseg.palette import display_color

SHAPE = (240, 320)
ROWS, COLUMNS = np.indices(SHAPE)
DISC = np.hypot(ROWS - 120, COLUMNS - 110) < 50
SQUARE = (abs(ROWS - 120) < 35) & (abs(COLUMNS - 240) < 35)
IMAGE = np.select([DISC[..., None], SQUARE[..., None]], [(230, 60, 40), (40, 90, 230)], (60, 110, 60))
IMAGE = (IMAGE + np.random.default_rng(0).integers(0, 12, IMAGE.shape)).astype(np.uint8)
IN_DISC = [(100, 90), (140, 110), (105, 135)]
IN_SQUARE = [(105, 230), (135, 250)]
ON_GROUND = [(20, 20), (25, 300)]
BRUSH_SCREEN_RADIUS = 5
SLOW_KERNEL = """
import os, time
requests = []
def wait_for_go(widget, request, buffers):
    if request["edits"]:
        requests.append(request)
        while not os.path.exists("go"):
            time.sleep(0.01)
    editor._receive(widget, request, buffers)
editor.on_msg(editor._receive, remove=True)
editor.on_msg(wait_for_go)
"""


def show(notebook, image=IMAGE, arguments="", then=""):
    np.save(notebook.folder / "image.npy", image)
    call = f"fastseg.edit(numpy.load('image.npy'), {arguments})"
    notebook.show(f"import fastseg, numpy\neditor = {call}\n{then}\neditor")
    notebook.editor.focus()


def draw(notebook, points, key=None, shape=SHAPE, zoom=1, **how):
    if key:
        notebook.page.keyboard.press(key)
    to_page = notebook.to_page(shape, zoom)
    notebook.drag([to_page(*point) for point in points], **how)


def distance_to(points, shape=SHAPE):
    pixels = np.moveaxis(np.indices(shape), 0, -1)
    distances = []
    for start, end in itertools.pairwise(np.array(points, float)):
        along = np.clip((pixels - start) @ (end - start) / np.sum((end - start) ** 2), 0, 1)
        distances.append(np.linalg.norm(pixels - start - along[..., None] * (end - start), axis=-1))
    return np.min(distances, axis=0)


def assert_stroke(notebook, marked, points, zoom=1):
    to_page = notebook.to_page(marked.shape, zoom)
    radius = BRUSH_SCREEN_RADIUS / (to_page(0, 1)[0] - to_page(0, 0)[0])
    distance = distance_to(points, marked.shape)
    assert marked[distance < radius - 0.3].all()
    assert not marked[distance > radius + 0.8].any()


def iou(a, b):
    return (a & b).sum() / (a | b).sum()


def on_screen(notebook, layer, points, shape=SHAPE, zoom=1):
    """The RGBA that a canvas holds at each (row, col) of the image."""
    to_page, box = notebook.to_page(shape, zoom), notebook.stage.bounding_box()
    notebook.settle()
    read = "(canvas, all) => all.map((at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data])"
    offsets = [(int(x - box["x"]), int(y - box["y"])) for x, y in itertools.starmap(to_page, points)]
    return np.array(notebook.editor.locator(f"[data-part={layer}]").evaluate(read, offsets))


def overlay_of(editor):
    return editor.locator("[data-part=overlay]").evaluate("(canvas) => canvas.toDataURL()")


def dispatch(notebook, method, **parameters):
    devtools = notebook.page.context.new_cdp_session(notebook.page)
    try:
        for event in parameters.pop("events"):
            devtools.send(method, parameters | event)
    finally:
        devtools.detach()


def touch(notebook, *moments):
    """Each moment holds the (row, col) of every finger."""
    to_page = notebook.to_page(SHAPE)
    events = [
        {
            "type": "touchMove" if index else "touchStart",
            "touchPoints": [dict(zip("xy", to_page(*finger), strict=True)) for finger in fingers],
        }
        for index, fingers in enumerate(moments)
    ]
    dispatch(notebook, "Input.dispatchTouchEvent", events=[*events, {"type": "touchEnd", "touchPoints": []}])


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
    assert disc == pytest.approx([*display_color(2), 102], abs=2)
    assert square == pytest.approx([*display_color(3), 102], abs=2)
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
    show(notebook, arguments=f"names={{1: {given!r}}}")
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
    second = notebook.page.locator(".fastseg").nth(1)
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
