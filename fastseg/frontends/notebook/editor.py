"""The kernel's half of the editor: it applies the browser's edits to a Canvas, and returns what changed."""

import threading
from typing import Any

import anywidget
import numpy as np
import traitlets

from ...checks import Box, spatial_layout
from ...editing.canvas import Canvas
from ...editing.names import free_label, marked_labels, name_brushes
from ...io.raster import FilePath
from ...palette import display_color
from ..browser import PAGE, bundle
from ..browser.display import Picture, Window, row_runs

Message = dict[str, Any]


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
    _esm = bundle("editor.js")
    _css = (PAGE / "editor.css").read_text("utf-8")
    _image_info = traitlets.Dict(read_only=True).tag(sync=True)
    _brushes: traitlets.List[Message] = traitlets.List(read_only=True).tag(sync=True)

    def __init__(self, image: np.ndarray, canvas: Canvas) -> None:
        self._canvas = canvas
        scene = canvas.scene
        shape, mask = scene.shape, scene.grid.mask
        _, channel_axis = spatial_layout(image.shape, scene.channel_axis, None)
        self._picture = Picture(np.asarray(image), channel_axis, mask.reshape(shape) if mask.size else None)
        self._background = scene.background
        self._stroking_view = None
        # JupyterLab delivers a widget's messages on another thread than the one that runs cells.
        self._mutex = threading.Lock()
        self._offer({*marked_labels(canvas.scribbles), *marked_labels(canvas.labels), *canvas.boxes}, canvas.names)
        spacing = scene.spacing[-len(shape) :]
        self.set_trait("_image_info", {"shape": shape, "spacing": spacing, "channels": list(self._picture.channels)})
        super().__init__()
        self.on_msg(self._receive)

    @property
    def labels(self) -> np.ndarray:
        """The segmentation, in the image's spatial shape."""
        with self._mutex:
            return self._canvas.labels.copy()

    @property
    def scribbles(self) -> np.ndarray:
        """The marks, in the image's spatial shape. 0 is unmarked."""
        with self._mutex:
            return self._canvas.scribbles.copy()

    @property
    def boxes(self) -> dict[int, Box | list[Box]]:
        """Each boxed label's (top, left, bottom, right), half-open, or a list of them. Six numbers in a volume."""
        with self._mutex:
            return self._canvas.boxes

    @property
    def names(self) -> dict[int, str]:
        """Each brush's name, by label."""
        return {brush["label"]: brush["name"] for brush in self._brushes}

    def save(self, path: FilePath) -> None:
        """Write the work to an `.npz` file as `Canvas.save` does, for `fastseg.edit(image, resume=path)`.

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
        with self._mutex:
            self._canvas.save(path)

    def _offer(self, labels: set[int], names: dict[int, str]) -> None:
        names = self._canvas.names = name_brushes(labels, names, self._background, self._canvas.scribbles.dtype)
        brushes = [
            {
                "label": label,
                "name": name,
                "color": display_color(label),
                "is_background": bool(label == self._background),
            }
            for label, name in names.items()
        ]
        self.set_trait("_brushes", brushes)

    def _receive(self, _widget: object, request: Message, _buffers: object) -> None:
        reply: Message = {"view": request["view"], "edited": bool(request["edits"]), "error": ""}
        buffers: list[bytes] = []
        with self._mutex:
            try:
                changes = [self._try(edit, reply) for edit in request["edits"]]
                buffers = self._draw(request, [change for change in changes if change], reply)
            finally:
                # The browser sends nothing more until it is answered.
                canvas = self._canvas
                boxes = [(label, own if isinstance(own, list) else [own]) for label, own in canvas.boxes.items()]
                reply.update(boxes=boxes, locked=canvas.locked, can_undo=canvas.can_undo, can_redo=canvas.can_redo)
                self.send(reply, [*buffers, bytes(request["padding"])])

    def _try(self, edit: Message, reply: Message) -> tuple[slice, ...] | None:
        """Apply an edit. A failure is shown to the user, and the edits after it still count."""
        try:
            return self._apply(edit, reply)
        except Exception as error:
            reply["error"] = str(error) or type(error).__name__
            return None

    def _apply(self, edit: Message, reply: Message) -> tuple[slice, ...] | None:
        canvas = self._canvas
        # A drag goes on only if no other view of this editor has come in between.
        extend = edit.get("extend", False) and self._stroking_view == reply["view"]
        self._stroking_view = reply["view"]
        match edit["kind"]:
            case "stroke" | "box" if edit["label"] in canvas.locked:
                raise ValueError(f"{self.names[edit['label']]} is locked: press L to unlock it")
            case "stroke":
                return canvas.stroke(edit["points"], edit["label"], edit["radius"], extend, edit["axis"])
            case "box":
                return canvas.box(edit["label"], edit["box"])
            case "lock":
                return (canvas.unlock if edit["label"] in canvas.locked else canvas.lock)(edit["label"])
            case "undo":
                return canvas.undo()
            case "redo":
                return canvas.redo()
            case "rename":
                self._offer(set(), self.names | {edit["label"]: edit["name"]})
            case "add":
                label = free_label(self.names)
                self._offer({label}, self.names)
                reply["added"] = label
        return None

    def _draw(self, request: Message, changes: list[tuple[slice, ...]], reply: Message) -> list[bytes]:
        """The labels and marks of the changed rectangle, or with the picture those of the whole window."""
        rows, columns = (range(*each) for each in request["ranges"])
        window = Window(request["axis"], request["index"], rows, columns)
        if request["whole"]:
            rectangles = [(0, 0, len(rows), len(columns))]
        else:
            rectangles = [rectangle for change in changes if (rectangle := window.overlap(change))]
        if not rectangles:
            return []
        tops, lefts, bottoms, rights = zip(*rectangles, strict=True)
        top, left, bottom, right = reply["rectangle"] = min(tops), min(lefts), max(bottoms), max(rights)
        buffers = [
            row_runs(window.sample(plane, plane.ndim)[top:bottom, left:right])
            for plane in (self._canvas.labels, self._canvas.scribbles)
        ]
        if request["whole"]:
            channel = list(self._picture.channels)[request["channel"]]
            automatic = reply["automatic_contrast"] = self._picture.automatic_contrast(channel)
            buffers.append(self._picture.rgba(window, channel, request["contrast"] or automatic))
        return [buffer.tobytes() for buffer in buffers]
