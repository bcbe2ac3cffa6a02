"""Controls that must not get in the way of drawing."""

import nibabel
import numpy as np
import pytest
from playwright.sync_api import expect

from .drawing import DISC, IN_DISC, IN_SQUARE, SHAPE, assert_stroke, draw, iou, on_screen, show

TWINS = DISC | np.roll(DISC, 130, 1)
VOLUME = np.zeros((40, 60, 80), np.uint8)
VOLUME[10:30, 15:45, 20:60] = 200


def has_focus(opened):
    return opened.editor.evaluate("(editor) => document.activeElement === editor")


def test_a_named_label_1_is_an_object(notebook):
    show(notebook, arguments="names={1: 'cup', 2: 'spoon'}")
    draw(notebook, IN_DISC)
    assert iou(notebook.value("editor.labels") == 1, DISC) > 0.95
    assert on_screen(notebook, "overlay", [(120, 150), (20, 20)])[:, 3].tolist() == [102, 0]


def test_a_click_on_another_label_ends_a_renaming_and_chooses_that(notebook):
    show(notebook, arguments="names={2: 'a', 3: 'square'}")
    notebook.page.keyboard.press("r")
    notebook.page.keyboard.type("a name that is long enough to move the others")
    notebook.chips.get_by_text("square").click(delay=150)
    assert has_focus(notebook)
    draw(notebook, IN_SQUARE)
    assert_stroke(notebook, notebook.value("editor.scribbles") == 3, IN_SQUARE)
    assert notebook.value("editor.names")[2].endswith("the others")


@pytest.mark.parametrize("how", ["key", "button"])
def test_all_alike_is_a_switch_that_undoes(notebook, how):
    show(notebook, TWINS * np.uint8(200))
    draw(notebook, IN_DISC)
    assert iou(notebook.value("editor.labels") == 2, DISC) > 0.95
    notebook.page.keyboard.press("a") if how == "key" else notebook.control("allAlike").click()
    draw(notebook, IN_DISC)
    assert iou(notebook.value("editor.labels") == 2, TWINS) > 0.8
    for _ in range(2):
        notebook.page.keyboard.press("Control+z")
    expect(notebook.control("thisObject")).to_have_attribute("aria-pressed", "true")
    assert iou(notebook.value("editor.labels") == 2, DISC) > 0.95


def test_a_double_click_renames(notebook):
    show(notebook)
    notebook.chips.get_by_text("Label 2").dblclick()
    notebook.page.keyboard.type("disc\n")
    assert notebook.value("editor.names")[2] == "disc"


@pytest.mark.parametrize("how", ["key", "button"])
def test_a_new_label_takes_its_name_at_once(notebook, how):
    show(notebook)
    notebook.page.keyboard.press("n") if how == "key" else notebook.control("add").click()
    notebook.page.keyboard.type("hex bolt 1\n")
    draw(notebook, IN_SQUARE)
    assert notebook.value("editor.names") == {1: "Background", 2: "Label 2", 3: "hex bolt 1"}
    assert_stroke(notebook, notebook.value("editor.scribbles") == 3, IN_SQUARE)


@pytest.mark.parametrize("control", ["size", "opacity", "levelSlider", "slice", "auto", "axis"])
def test_space_and_the_arrows_work_after_any_control(notebook, control):
    show(notebook, VOLUME)
    keyboard = notebook.page.keyboard

    def use():
        notebook.control(control).click()
        if control == "axis":
            keyboard.press("Enter")

    use()
    before = int(notebook.control("slice").input_value())
    keyboard.press("ArrowDown")
    assert int(notebook.control("slice").input_value()) == before - 1
    assert notebook.control("axis").input_value() == "0"

    use()
    place = notebook.stage.bounding_box()
    keyboard.down("Space")
    draw(notebook, [(30, 30), (30, 50)], shape=(60, 80))
    keyboard.up("Space")
    assert not notebook.value("editor.scribbles").any()
    assert notebook.stage.bounding_box() == place


def test_a_slider_that_was_reached_by_tab_keeps_the_arrows(notebook):
    show(notebook, VOLUME)
    notebook.control("pan").focus()
    notebook.page.keyboard.press("Tab")
    notebook.page.keyboard.press("ArrowUp")
    assert [notebook.control(name).input_value() for name in ("size", "slice")] == ["11", "19"]


def test_a_box_outside_its_old_depth_is_drawn_there(notebook):
    show(notebook, VOLUME, "boxes={2: (0, 5, 5, 6, 30, 30)}")
    draw(notebook, [(9.5, 14.5), (49.5, 64.5)], key="x", shape=(60, 80))
    assert notebook.value("editor.boxes") == {2: (0, 10, 15, 40, 50, 65)}
    assert notebook.part("boxes").locator("path").count() == 1
    assert iou(notebook.value("editor.labels") == 2, VOLUME > 0) > 0.9


def test_the_margin_and_a_flat_box_do_nothing(notebook):
    show(notebook, arguments="boxes={2: (60, 50, 180, 170)}")
    draw(notebook, IN_SQUARE)
    notebook.page.keyboard.press("Control+z")
    draw(notebook, [(120, -20)])
    draw(notebook, [(120, -20)], key="x")
    draw(notebook, [(120, 20), (120, 200)])
    assert notebook.value("editor.boxes") == {2: (60, 50, 180, 170)}
    assert notebook.control("redo").is_enabled()
    assert notebook.part("error").text_content() == ""


def test_each_axis_keeps_its_slice(notebook):
    show(notebook, VOLUME)
    notebook.control("slice").fill("7")
    notebook.control("axis").select_option("2")
    notebook.control("slice").fill("70")
    notebook.control("axis").select_option("0")
    assert notebook.control("slice").input_value() == "7"
    assert on_screen(notebook, "picture", [(30, 40)], (60, 80))[0, 0] == 0


def test_long_names_and_the_status_are_shown_whole(notebook):
    show(notebook, arguments="names={2: 'the left ventricle at the end of diastole, ' * 2}")
    notebook.part("status").evaluate("(status) => (status.textContent = 'Waiting for the kernel…')")
    for element in (notebook.chips.nth(1), notebook.part("status")):
        assert element.evaluate("(e) => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")


def test_a_scan_opens_on_its_slices_with_the_patients_right_on_the_left(notebook):
    scan = np.zeros((*SHAPE[::-1], 12), np.uint8)
    scan[240:, 180:] = 200  # to the right and the front
    nibabel.save(nibabel.Nifti1Image(scan, np.diag([1, 1, 6, 1])), notebook.folder / "scan.nii.gz")
    notebook.show("import fastseg\neditor = fastseg.edit('scan.nii.gz')\neditor")
    assert on_screen(notebook, "picture", [(30, 40), (30, 280), (200, 40)])[:, 0].tolist() == [255, 0, 0]
    places = {side: notebook.part("sides").get_by_text(side).bounding_box() for side in "RLAP"}
    assert places["R"]["x"] < places["A"]["x"] < places["L"]["x"]
    assert places["A"]["y"] < places["R"]["y"] < places["P"]["y"]
    draw(notebook, [(20, 20), (40, 60)])
    assert iou(notebook.value("editor.labels") == 2, scan > 0) > 0.9
