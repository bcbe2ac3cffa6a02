"""What JupyterLab does around the editor loses no work: keys that run cells, restarts, reloads and outages."""

import numpy as np
import pytest

from .drawing import DISC, IMAGE, IN_DISC, ON_GROUND, SHAPE, assert_stroke, draw, iou, on_screen, show
from .wire import Wire, draw_through_an_outage

OPEN = "import fastseg, numpy\nimage = numpy.load('image.npy')\n"
SAVE_AND_RESUME = "editor.save('old.npz')\neditor = fastseg.edit(image, resume='old.npz')"


@pytest.mark.parametrize("keys", ["Shift+Enter", "Control+Enter", "Alt+Enter"])
def test_keys_that_run_a_cell_leave_the_work(notebook, keys):
    show(notebook)
    draw(notebook, IN_DISC)
    notebook.page.keyboard.press(keys)
    notebook.editor.get_by_text("Click another cell").wait_for()
    assert_stroke(notebook, notebook.value("editor.scribbles") == 2, IN_DISC)
    assert notebook.page.locator(".jp-Cell").count() == 1


@pytest.mark.parametrize(
    ("arguments", "next_cell"), [(", autosave='new.npz'", "pass"), ("", SAVE_AND_RESUME)], ids=["autosave", "save"]
)
def test_saved_work_is_back_after_restart_and_run_all(lab, arguments, next_cell):
    with lab.notebook() as notebook:
        np.save(notebook.folder / "image.npy", IMAGE)
        notebook.show(f"{OPEN}editor = fastseg.edit(image{arguments})\neditor")
        draw(notebook, IN_DISC)
        notebook.settle()
        notebook.run_below(next_cell)
        if arguments:
            notebook.editor.get_by_text("Your work is saved in").wait_for()

        notebook.restart()
        notebook.editor.get_by_text("run the cell again").wait_for()
        notebook.command("notebook:run-all-cells")
        notebook.editor.get_by_text("run the cell again").wait_for(state="detached")
        notebook.stage.scroll_into_view_if_needed()
        assert_stroke(notebook, notebook.value("editor.scribbles") == 2, IN_DISC)
        assert on_screen(notebook, "overlay", [(120, 150)])[0, 3] == 102
        draw(notebook, ON_GROUND, button="right")
        assert_stroke(notebook, notebook.value("editor.scribbles") == 1, ON_GROUND)


@pytest.mark.parametrize("lost", ["requests", "replies"])
def test_drawing_goes_on_after_a_cut_connection(lab, lost):
    points = [*IN_DISC, (90, 120)]
    with Wire(lab.url) as wire, lab.notebook(wire.address) as notebook:
        show(notebook)
        # If one of JupyterLab's polls falls in the outage, its dialog covers the editor.
        notebook.page.add_style_tag(content=".jp-Dialog { display: none !important; }")
        draw_through_an_outage(notebook, wire, lost, [notebook.to_page(SHAPE)(*point) for point in points])
        draw(notebook, ON_GROUND, button="right")
        wire.restore()
        marks = notebook.value("editor.scribbles")
        assert_stroke(notebook, marks == 2, points)
        assert_stroke(notebook, marks == 1, ON_GROUND)
        notebook.control("undo").dblclick()
        assert not notebook.value("editor.scribbles").any()


def test_a_reload_before_the_notebook_is_saved_offers_the_editor(lab):
    with lab.notebook() as notebook:
        show(notebook)
        draw(notebook, IN_DISC)
        notebook.settle()
        notebook.page.on("dialog", lambda dialog: dialog.accept())
        notebook.page.reload()
        notebook.page.get_by_text("Show the editor").click()
        assert on_screen(notebook, "overlay", [(120, 150)])[0, 3] == 102
        draw(notebook, ON_GROUND, button="right")
        marks, labels = notebook.value("editor.scribbles, editor.labels")
        assert_stroke(notebook, marks == 1, ON_GROUND)
        assert iou(labels == 2, DISC) > 0.95
