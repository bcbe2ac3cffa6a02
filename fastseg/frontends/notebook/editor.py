"""The editor as a Jupyter widget."""

import os
import sys
import uuid
from functools import partial
from pathlib import Path
from typing import ClassVar
from weakref import WeakValueDictionary

import anywidget
import numpy as np
import traitlets

from ...arrays import Array
from ...checks import Box
from ...editing.autosave import Autosave
from ...editing.canvas import Canvas
from ...editing.saved import read_saved
from ...editing.session import Session
from ...io.output import check_output
from ...io.raster import FilePath
from ..browser import PAGE, bundle
from ..browser.desk import Desk, Message, saving_news


class Editor(anywidget.AnyWidget):
    """The widget that `fastseg.edit` returns. Its properties are copies, which later strokes leave alone.

    Examples
    --------
    >>> import fastseg, skimage.data
    >>> editor = fastseg.edit(skimage.data.coffee(), boxes={2: (10, 70, 395, 490)})
    >>> editor.labels.shape, editor.scribbles.shape, editor.boxes
    ((400, 600), (400, 600), {2: (10, 70, 395, 490)})
    """

    # As text: given a path, anywidget keeps every instance alive for good, to reload it.
    _esm = bundle("notebook.js")
    _css = (PAGE / "editor.css").read_text("utf-8")
    _key = traitlets.Unicode(read_only=True).tag(sync=True)  # by which a reloaded page knows it again

    _autosaving: ClassVar[WeakValueDictionary[Path, "Editor"]] = WeakValueDictionary()
    _savers: ClassVar[WeakValueDictionary[Path, "Editor"]] = WeakValueDictionary()

    def __init__(self, session: Session, autosave: FilePath | None) -> None:
        self._session, self._desk = session, Desk(session)
        self._saves: dict[Path, tuple[int, int]] = {}  # the session's version and the file's time at each
        self._autosave: Autosave | None = None
        self.set_trait("_key", uuid.uuid4().hex)
        super().__init__()
        self.on_msg(self._receive)
        if autosave is not None:
            path = Path(autosave).resolve()
            self._autosave = Autosave(partial(session.save, path), lambda error: self.send(saving_news(path, error)))
            session.on_change.append(self._autosave.touch)
            self._autosaving[path] = self

    def __repr__(self) -> str:
        return "<fastseg editor: run this cell to draw>"

    @property
    def labels(self) -> Array:
        """The segmentation, in the image's spatial shape."""
        with self._session.mutex:
            return self._session.canvas.labels.copy()

    @property
    def scribbles(self) -> Array:
        """The marks, in the image's spatial shape. 0 is unmarked."""
        with self._session.mutex:
            return self._session.canvas.scribbles.copy()

    @property
    def boxes(self) -> dict[int, Box | list[Box]]:
        """Each boxed label's (top, left, bottom, right), half-open, or a list of them. Six numbers in a volume."""
        with self._session.mutex:
            return self._session.canvas.boxes

    @property
    def names(self) -> dict[int, str]:
        """Each brush's name, by label."""
        with self._session.mutex:
            return self._session.names.copy()

    def save(self, path: FilePath) -> None:
        """Write the work to an `.npz` file as `Canvas.save` does, for `fastseg.edit(image, resume=path)`.

        An editor in which nothing was drawn, as after a restart of the kernel, never replaces drawn work.
        It shows that work instead, and says so.

        Examples
        --------
        >>> import fastseg, pathlib, skimage.data, tempfile
        >>> image = skimage.data.coffee()
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = pathlib.Path(folder, "coffee.npz")
        ...     fastseg.edit(image, names={2: "cup"}).save(path)
        ...     fastseg.edit(image, resume=path).names
        {1: 'Background', 2: 'cup'}
        """
        check_output(path, [".npz"])
        session, real = self._session, Path(path).resolve()
        if not session.is_drawn and real.exists() and real.stat().st_size and read_saved(path).is_drawn:
            self._take_up(path)
            version = session.version
        else:
            version = session.version
            session.save(path)
        self._saves[real] = version, real.stat().st_mtime_ns
        self._savers[real] = self

    @classmethod
    def just_saved(cls, path: FilePath, image: Array) -> "Editor | None":
        """The open editor that shows just what this file holds. A second would leave the one on screen behind."""
        real = Path(path).resolve()
        editor = cls._savers.get(real)
        if editor is None or editor.comm is None:
            return None
        is_current = editor._saves[real] == (editor._session.version, os.stat(path).st_mtime_ns)
        return editor if is_current and np.array_equal(editor._session.image, image, equal_nan=True) else None

    @classmethod
    def flushed(cls, path: FilePath) -> "Editor | None":
        """The editor that saves to this file, if any, once it has done so."""
        editor = cls._autosaving.get(Path(path).resolve())
        if editor is not None and editor._autosave is not None:
            editor._autosave.flush()
        return editor

    def _take_up(self, path: FilePath) -> None:
        try:
            canvas = Canvas.load(path, self._session.image)
        except ValueError as error:
            raise ValueError(f"nothing was drawn here, so {path} is kept: choose another name ({error})") from None
        with self._session.mutex:
            self._session.take_up(canvas)
        self.send({"edited": True})
        print(
            f"Nothing was drawn here, so the editor shows the work in {path}. Delete that to start anew.",
            file=sys.stderr,
        )

    def _receive(self, _widget: object, request: Message, _buffers: object) -> None:
        message, buffers = self._desk.answer(request)
        padding = bytes(request["padding"])
        self.send(message | {"buffers": list(buffers)}, [*(buffer.tobytes() for buffer in buffers.values()), padding])
