"""A real `fastseg edit`, and its page."""

import re
import subprocess
import sys
from contextlib import contextmanager

from .pages import PATIENCE_SECONDS, EditorPage


@contextmanager
def running_editor(*arguments, cwd=None):
    """The process, and the address that it printed."""
    command = [sys.executable, "-m", "fastseg", "edit", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())
            if not address:
                raise RuntimeError("fastseg edit did not start")
            yield server, address[0]
        finally:
            server.terminate()
            server.communicate()


@contextmanager
def editor_page(browser, address, **browser_options):
    with browser.new_context(viewport={"width": 1280, "height": 800}, **browser_options) as context:
        context.set_default_timeout(PATIENCE_SECONDS * 1000)
        opened = EditorPage(context.new_page())
        opened.page.goto(address)
        opened.settle()
        yield opened
        if opened.errors:
            raise RuntimeError(f"the page failed: {opened.errors}")
