"""A real JupyterLab on loopback."""

import json
import os
import pickle
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client import BlockingKernelClient

from .pages import PATIENCE_SECONDS, EditorPage

LAB_FLAGS = [
    "--no-browser",
    "--ip=127.0.0.1",
    "--port=0",
    "--allow-root",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@contextmanager
def running_lab(browser):
    with TemporaryDirectory() as name:
        folder = Path(name)
        settings = folder / "config/lab/user-settings/@jupyterlab/apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
        (settings / "themes.jupyterlab-settings").write_text('{"adaptive-theme": true}')
        private = {f"JUPYTER_{kind}_DIR": str(folder / kind.lower()) for kind in ("CONFIG", "DATA", "RUNTIME")}
        private |= {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_TOKEN": secrets.token_hex()}
        command = [sys.executable, "-m", "jupyterlab", *LAB_FLAGS]
        with open(folder / "lab.log", "w") as log:
            server = subprocess.Popen(command, cwd=folder, env=os.environ | private, stdout=log, stderr=log)
        try:
            address = _wait_for_address(server, folder)
            yield Lab(browser, folder, address["url"], address["token"])
        finally:
            server.terminate()
            server.wait()


def _wait_for_address(server, folder):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        if "is running at" in (folder / "lab.log").read_text():
            return json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{(folder / 'lab.log').read_text()}")


class Lab:
    def __init__(self, browser, folder, url, token):
        self.browser, self.folder, self.url, self.token = browser, folder, url, token
        self._numbers = count()

    @contextmanager
    def notebook(self, url=None, **browser_options):
        name = f"notebook{next(self._numbers)}"
        kernel = {"name": "python3", "display_name": "Python 3"}
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata={"kernelspec": kernel})
        nbformat.write(notebook, self.folder / f"{name}.ipynb")
        with self.browser.new_context(viewport={"width": 1280, "height": 1100}, **browser_options) as context:
            context.set_default_timeout(PATIENCE_SECONDS * 1000)
            page = context.new_page()
            page.goto(f"{url or self.url}lab/workspaces/{name}/tree/{name}.ipynb?token={self.token}")
            opened = Notebook(page, self.folder)
            try:
                yield opened
            finally:
                opened.close()


class Notebook(EditorPage):
    """A notebook of one cell, open in a browser, with a second line to its kernel."""

    SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"

    def __init__(self, page, folder):
        super().__init__(page)
        self.folder = folder
        page.wait_for_function(f"{self.SESSION}?.kernelDisplayStatus === 'idle'")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        self.command("application:toggle-left-area")
        kernel_id = page.evaluate(f"{self.SESSION}.session.kernel.id")
        self.kernel = BlockingKernelClient(connection_file=str(folder / f"runtime/kernel-{kernel_id}.json"))
        self.kernel.load_connection_file()
        self.kernel.start_channels()

    def close(self):
        self.kernel.stop_channels()
        self.page.evaluate(f"{self.SESSION}.shutdown()")

    def command(self, name):
        self.page.evaluate("async (name) => { await jupyterapp.commands.execute(name); }", name)

    def restart(self):
        self.page.evaluate(f"{self.SESSION}.restartKernel()")
        self.page.wait_for_function(f"{self.SESSION}.kernelDisplayStatus === 'idle'")

    def run_below(self, code):
        """Run `code` in a new cell."""
        self.command("notebook:insert-cell-below")
        self.page.evaluate(
            "(code) => jupyterapp.shell.currentWidget.content.activeCell.model.sharedModel.setSource(code)", code
        )
        self.command("notebook:run-cell")

    def show(self, code):
        """Run `code` as the cell, and wait for the editor that it shows."""
        self.page.evaluate(
            "(code) => jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.setSource(code)",
            code,
        )
        self.command("notebook:run-all-cells")
        failure = self.page.locator("[data-mime-type$='stderr']", has_text="Traceback")
        self.editor.or_(failure).first.wait_for()
        if failure.count():
            raise RuntimeError(failure.inner_text())
        self.settle()

    def value(self, expression):
        """The value of a Python expression in the notebook's kernel."""
        self.settle()
        path = self.folder / "value.pickle"
        code = f"import pathlib, pickle; pathlib.Path({str(path)!r}).write_bytes(pickle.dumps(({expression})))"
        reply = self.kernel.execute(code, silent=True, reply=True, timeout=PATIENCE_SECONDS)["content"]
        if reply["status"] != "ok":
            raise RuntimeError(f"{reply['ename']}: {reply['evalue']}")
        return pickle.loads(path.read_bytes())
