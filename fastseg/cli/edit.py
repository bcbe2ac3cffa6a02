"""`fastseg edit`."""

import asyncio
import signal
import threading
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock
import numpy as np

from ..checks import check_label
from ..editing.names import named_background
from ..editing.project import Project, read_project
from ..frontends.standalone.album import list_items
from ..frontends.standalone.server import Server
from ..frontends.standalone.workspace import Workspace
from ..io.output import DRAFT_PREFIX, replacing, same_file
from .job import announcing, choose_method
from .messages import describe, say, warn

_DEMO = Path("fastseg-demo", "photo.png")
_BLANK = np.zeros((1, 8, 8, 1), np.uint16)
_LAST_LABEL = 2**16 - 1
"""That of the background, unless the user says otherwise. It leaves the classes to count from 1."""


def run(options: Namespace) -> int:
    method = choose_method(options)
    source = Path(options.images or _demo_photo()).absolute()
    source = source.resolve() if source.name == ".." else source
    items, passed_over = list_items(source, options.prior)
    for path in passed_over:
        warn(f"passing over {path}: its format is unknown")
    folder = (options.output or source.parent / f"{source.name}-fastseg").absolute()
    if any(same_file(folder, given) for given in (items[0].image.parent, options.prior) if given):
        raise ValueError(f"cannot save in {folder}: that would mix with the inputs; choose another -o")
    if options.prior_label is not None:
        check_label("--prior-label", options.prior_label)
    with announcing():
        method.survey(_BLANK, (1, 1, 1))  # a model that cannot be had would fail every image

    with _claimed(folder):
        project = _project(folder, options)
        workspace = Workspace(items, folder, project, options.prior_label, method if options.method else None)
        server = Server(workspace, options.port)
        _open_first(workspace)
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            asyncio.run(server.serve(lambda: _greet(server, options.browser)))
        workspace.flush()
    say(f"your work is in {folder}")
    return 0


def _demo_photo() -> Path:
    from PIL import Image
    from skimage.data import coffee

    if not _DEMO.exists():
        _DEMO.parent.mkdir(exist_ok=True)
        with replacing(_DEMO) as draft:
            Image.fromarray(coffee()).save(draft)
    return _DEMO


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Two editors in one folder would write over each other's work."""
    lock = filelock.FileLock(folder / ".lock")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise ValueError(f"another fastseg edit is saving in {folder}: use its address, or stop it first") from None
    except OSError as error:
        raise OSError(f"cannot save in {folder}: {error.strerror}; choose another folder with -o") from None
    try:
        for draft in folder.glob(f"{DRAFT_PREFIX}*"):  # of one that was killed
            draft.unlink()
        yield
    finally:
        lock.release()


def _project(folder: Path, options: Namespace) -> Project:
    names = {label: name.strip() for label, name in options.names}
    background = options.background or named_background(names)
    for label in (*names, background or _LAST_LABEL):
        if not 1 <= label <= _LAST_LABEL:
            raise ValueError(f"labels go from 1 to {_LAST_LABEL}, but --names or --background has {label}")
    project = read_project(folder) or Project(background or _LAST_LABEL)
    if background not in (None, project.background):
        raise ValueError(f"the work in {folder} has background {project.background}: keep that, or choose another -o")
    names.pop(project.background, None)
    project.names = names | project.names  # what was renamed in the editor stays so
    return project


def _open_first(workspace: Workspace) -> None:
    """Any compiling happens now, with a word in the terminal."""
    try:
        with announcing():
            workspace.desk(workspace.current)
    except (ValueError, OSError, ImportError) as error:
        if len(workspace.items) == 1:
            raise
        warn(describe(error))


def _greet(server: Server, opens_browser: bool) -> None:
    say(f"the editor is at {server.address}")
    say(f"your work is saved in {server.workspace.folder} as you draw; press Ctrl-C to stop")
    if opens_browser:  # aside, since some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[server.launch_address], daemon=True).start()
