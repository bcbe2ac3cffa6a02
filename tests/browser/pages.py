"""Chromium, and a page with an editor in it, for the tests, the benchmark and the screenshots."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE_SECONDS = 180  # The first editor may have to compile the kernels.


@contextmanager
def running_chromium():
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not chromium:
        raise RuntimeError("Chromium was not found: put `chromium` on PATH, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)


class EditorPage:
    def __init__(self, page):
        self.page = page
        self.errors = []
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.editor = page.locator(".fastseg[tabindex]").first
        self.stage = self.editor.locator(".fastseg-stage")
        self.chips = self.editor.locator(".fastseg-labels button")

    def settle(self):
        """Wait until Python has answered everything."""
        self.page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
        self.editor.and_(self.page.locator("[aria-busy=false]")).wait_for()

    def part(self, name):
        return self.editor.locator(f"[data-part={name}]")

    def control(self, name):
        return self.editor.locator(f"[name={name}]")

    def to_page(self, shape, zoom=1):
        """A function from (row, col) to the page's (x, y), for an image that is fitted, then zoomed."""
        box = self.stage.bounding_box()
        scale = zoom * min(box["height"] / shape[0], box["width"] / shape[1])
        return lambda row, col: (
            box["x"] + box["width"] / 2 + (col + 0.5 - shape[1] / 2) * scale,
            box["y"] + box["height"] / 2 + (row + 0.5 - shape[0] / 2) * scale,
        )

    def drag(self, points, steps=4, button="left"):
        mouse = self.page.mouse
        mouse.move(*points[0])
        mouse.down(button=button)
        for point in points[1:]:
            mouse.move(*point, steps=steps)
        mouse.up(button=button)
