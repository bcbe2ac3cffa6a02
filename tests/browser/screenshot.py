"""Make the manual's picture of the editor: python -m tests.browser.screenshot docs/images/editor.png [light|dark]"""

import sys
from tempfile import TemporaryDirectory

from .pages import running_chromium
from .standalone import editor_page, running_editor

# Each brush's key, and the (row, col) points of its strokes.
STROKES = [
    ("3", [(150, 135), (215, 105), (300, 135), (355, 220), (365, 310), (335, 400), (250, 450), (170, 440)]),
    ("1", [(60, 215), (45, 290), (110, 365), (140, 280), (200, 250), (235, 290), (215, 335)]),
    ("1", [(245, 225), (280, 212)]),
    ("2", [(76, 413), (92, 414)]),
    ("2", [(245, 365), (300, 360)]),
    ("0", [(370, 45), (200, 35), (40, 40), (25, 150)]),
    ("0", [(25, 430), (70, 540), (230, 560), (370, 510)]),
]

if __name__ == "__main__":
    path, theme = [*sys.argv[1:], "light"][:2]
    with (
        TemporaryDirectory() as folder,
        running_chromium() as browser,
        running_editor("--names", "1=cup,2=spoon,3=saucer", cwd=folder) as (_, address),
        editor_page(browser, address, color_scheme=theme) as opened,
    ):
        to_page = opened.to_page((400, 600))
        for key, points in STROKES:
            opened.page.keyboard.press(key)
            opened.drag([to_page(*point) for point in points])
        opened.settle()
        # Without the last line, which names the temporary folder.
        clip = {
            "x": 0,
            "y": 0,
            "width": opened.page.viewport_size["width"],
            "height": opened.part("saved").bounding_box()["y"],
        }
        opened.page.screenshot(path=path, clip=clip)
