"""Time the editor in Chromium, from a pointer event to the frame that shows its mask.

python -m benchmarks.widget [DATA]
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import skimage.data
from PIL import Image

from fastseg.arrays import Array
from tests.browser.lab import running_lab
from tests.browser.pages import EditorPage, running_chromium
from tests.browser.standalone import editor_page, running_editor

from .datasets import large_photo
from .report import check

PIXELS_PER_SECOND = 300
OBJECT, GROUND, ERASER = "Label", "Background", None
# A brush, then where its drag starts and ends, in shares of the image's height and width.
DRAGS = [
    (OBJECT, (0.30, 0.35), (0.75, 0.55)),
    (GROUND, (0.08, 0.05), (0.90, 0.08)),
    (OBJECT, (0.70, 0.25), (0.55, 0.75)),
    (GROUND, (0.05, 0.70), (0.90, 0.95)),
    (OBJECT, (0.15, 0.40), (0.35, 0.65)),
    (ERASER, (0.30, 0.35), (0.75, 0.55)),
]

# Each pointer event counts from its own time stamp, so waiting to be merged is included. The clock stops in
# a task posted from the next animation frame, which runs once the browser has rendered that frame.
STOPWATCH = """(editor) => {
  window.waiting = [];
  window.latencies = [];
  for (const type of ["pointerdown", "pointermove"]) {
    editor.addEventListener(type, (event) => {
      const merged = event.getCoalescedEvents();
      if (event.buttons) waiting.push(...(merged.length ? merged : [event]).map((each) => each.timeStamp));
    });
  }
  editor.addEventListener("fastseg-update", ({ detail }) => requestAnimationFrame(() => {
    scheduler.postTask(() => {
      while (waiting[0] <= detail.through) latencies.push(performance.now() - waiting.shift());
    }, { priority: "user-blocking" });
  }));
}"""


def measure(opened: EditorPage, shape: tuple[int, ...]) -> list[float]:
    """The latency of every pointer event of the drags, in milliseconds."""
    opened.editor.evaluate(STOPWATCH)
    opened.editor.focus()
    to_page = opened.to_page(shape)
    page = opened.page
    devtools = page.context.new_cdp_session(page)
    for brush, start, end in DRAGS:
        (x, y), (last_x, last_y) = (to_page(*np.multiply(at, shape[:2])) for at in (start, end))
        (opened.chips.get_by_text(brush) if brush else opened.control("eraser")).click()
        # The browser moves this finger by its own clock. Playwright's mouse would wait for the page.
        gesture = {
            "x": x,
            "y": y,
            "xDistance": last_x - x,
            "yDistance": last_y - y,
            "speed": PIXELS_PER_SECOND,
        }
        devtools.send("Input.synthesizeScrollGesture", {**gesture, "gestureSourceType": "touch"})
        opened.settle()
    if lost := page.evaluate("waiting.length"):
        raise RuntimeError(f"{lost} pointer events were never painted")
    return page.evaluate("latencies")


def stand_alone(browser: Any, image: Array) -> tuple[list[float], Array]:
    """The latencies, with saving at work, and the labels that result."""
    with TemporaryDirectory() as folder:
        np.save(Path(folder, "image.npy"), image)
        with (
            running_editor(Path(folder, "image.npy"), "-o", Path(folder, "work")) as (_, address),
            editor_page(browser, address) as opened,
        ):
            latencies = measure(opened, image.shape)
        with np.load(Path(folder, "work", "image.npz")) as saved:
            return latencies, saved["labels"]


def in_notebook(browser: Any, image: Array) -> tuple[list[float], Array]:
    with running_lab(browser) as lab, lab.notebook() as notebook:
        np.save(notebook.folder / "image.npy", image)
        notebook.show("import fastseg\neditor = fastseg.edit('image.npy')\neditor")
        return measure(notebook, image.shape), notebook.value("editor.labels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder with photos in large/")
    small = np.array(Image.fromarray(skimage.data.coffee()).resize((640, 480)))
    large = large_photo(parser.parse_args().data).image
    rows = [
        ("`fastseg edit`", stand_alone, small, 25),
        ("`fastseg edit`", stand_alone, large, 40),
        ("JupyterLab", in_notebook, small, 33),
        ("JupyterLab", in_notebook, large, 100),
    ]
    print("| editor | image | pointer events | median | 95th percentile |")
    print("|---|---|---|---|---|")
    with running_chromium() as browser:
        for name, run, image, required in rows:
            latencies, labels = run(browser, image)
            if len(np.unique(labels[labels > 0])) != 2:
                raise RuntimeError("the drags did not segment the image")
            median, slow = np.percentile(latencies, (50, 95))
            size = f"{image.shape[1]}×{image.shape[0]}"
            check(f"{name} at {size}, in ms", median, most=required)
            print(f"| {name} | {size} | {len(latencies)} | {median:.1f} ms | {slow:.1f} ms |")


if __name__ == "__main__":
    main()
