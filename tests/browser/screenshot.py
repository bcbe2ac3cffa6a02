"""Make the manual's picture of the editor: python -m tests.browser.screenshot docs/widget.png [light|dark]"""

import sys

from .lab import running_lab
from .pages import running_chromium

CELL = """import fastseg, skimage.data
fastseg.edit(skimage.data.coffee(), names={3: "cup", 4: "spoon", 5: "saucer"})"""

# Each brush's key, and the (row, col) points of its strokes.
STROKES = [
    ("4", [(150, 135), (215, 105), (300, 135), (355, 220), (365, 310), (335, 400), (250, 450), (170, 440)]),
    ("2", [(60, 215), (45, 290), (110, 365), (140, 280), (200, 250), (235, 290), (215, 335)]),
    ("2", [(245, 225), (280, 212)]),
    ("3", [(76, 413), (92, 414)]),
    ("3", [(245, 365), (300, 360)]),
    ("1", [(370, 45), (200, 35), (40, 40), (25, 150)]),
    ("1", [(25, 430), (70, 540), (230, 560), (370, 510)]),
]

if __name__ == "__main__":
    path, theme = [*sys.argv[1:], "light"][:2]
    with running_chromium() as browser, running_lab(browser) as lab, lab.notebook(color_scheme=theme) as notebook:
        notebook.show(CELL)
        notebook.editor.focus()
        to_page = notebook.to_page((400, 600))
        for key, points in STROKES:
            notebook.page.keyboard.press(key)
            notebook.drag([to_page(*point) for point in points])
        notebook.settle()
        notebook.editor.screenshot(path=path)
