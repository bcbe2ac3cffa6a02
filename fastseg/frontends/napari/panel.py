"""The plug-in's dock widget."""

from functools import partial
from typing import Any

import napari
import numpy as np
from magicgui.widgets import ComboBox, Container, Label, PushButton, RadioButtons, SpinBox
from napari.layers import Image, Labels, Layer
from qtpy.QtCore import Qt
from superqt.utils import create_worker  # napari's wrapper of it raises a TypeError when the work fails

from ...editing.session import Session
from ...methods import DEFAULT, METHODS
from .follower import Follower, pixel_shape, session_for

_GEOMETRY = "scale", "translate", "rotate", "shear", "affine", "units"
_NEW = "New layer"
_MODES = [("This object", False), ("All alike", True)]
_METHOD_HELP = "semantic knows whole objects in photos, and needs the extra of that name."
_BACKGROUND_HELP = "The background's label, if every other label is an object. With 0, no label is special."


class Panel(Container):
    def __init__(self, viewer: napari.Viewer) -> None:
        self._viewer = viewer
        self._follower: Follower | None = None
        self._followed: list[Any] = []  # the image, the scribbles and the result
        self.image = ComboBox(label="Image", choices=lambda _: self._layers(Image))
        self.scribbles = ComboBox(label="Scribbles", choices=lambda _: [(_NEW, _NEW), *self._layers(Labels)])
        self.background = SpinBox(label="Background", max=2**16 - 1, tooltip=_BACKGROUND_HELP)
        self.method = ComboBox(label="Method", choices=list(METHODS), value=DEFAULT, tooltip=_METHOD_HELP)
        self.alike = RadioButtons(label="A stroke finds", choices=_MODES, value=False, orientation="horizontal")
        self.start = PushButton(text="Start")
        self.resolve = PushButton(text="Solve afresh", enabled=False)
        self.status = Label(value="Choose an image, and press Start.")
        self.status.native.setWordWrap(True)
        self.status.native.setTextFormat(Qt.TextFormat.PlainText)  # It may quote a layer's name.
        settings = [self.image, self.scribbles, self.background, self.method, self.alike]
        super().__init__(widgets=[*settings, self.start, self.resolve, self.status])
        self.native.layout().addStretch()
        self.start.clicked.connect(self._start)
        self.resolve.clicked.connect(self._resolve)
        self.alike.changed.connect(self._switch)
        self.background.changed.connect(self._restart)
        self.method.changed.connect(self._restart)
        viewer.layers.events.removed.connect(self._on_removed)

    def _layers(self, kind: type[Layer]) -> list[tuple[str, Any]]:
        layers = [layer for layer in self._viewer.layers if layer not in self._followed[2:]]
        return [(layer.name, layer) for layer in layers if isinstance(layer, kind)]

    def _start(self) -> None:
        image, scribbles = self.image.value, self.scribbles.value
        try:
            if image is None:
                raise ValueError("Open an image first.")
            shape = pixel_shape(image)
            if scribbles != _NEW and scribbles.data.shape != shape:
                raise ValueError(f"{scribbles.name} has shape {scribbles.data.shape}, but {image.name} has {shape}.")
        except ValueError as error:
            self._say(error)
            return
        if scribbles == _NEW:
            blank = np.zeros(shape, np.uint16)
            scribbles = self._viewer.add_labels(blank, name=f"{image.name} scribbles", opacity=1, **_geometry(image))
            self.reset_choices()
            self.scribbles.value = scribbles
        result = self._followed[2] if self._followed[:2] == [image, scribbles] else self._new_result(image, scribbles)
        self._prepare([image, scribbles, result])
        self._viewer.layers.selection.active = scribbles
        scribbles.mode = "paint"

    def _new_result(self, image: Any, scribbles: Any) -> Labels:
        blank = np.zeros(scribbles.data.shape, scribbles.data.dtype)
        result = Labels(blank, name=f"{image.name} result", opacity=0.4, **_geometry(image))
        self._viewer.layers.insert(self._viewer.layers.index(scribbles), result)
        return result

    def _resolve(self) -> None:
        if self._follower is not None:
            self._follower.resolve()

    def _switch(self) -> None:
        if self._follower is not None:
            self._follower.switch(self.alike.value)

    def _show_mode(self, is_alike: bool) -> None:
        self.alike.value = is_alike

    def _restart(self) -> None:
        if self._followed:
            self._prepare(self._followed.copy())

    def _prepare(self, layers: list[Any]) -> None:
        self._stop()
        image, scribbles, result = self._followed = layers
        for layer in (scribbles, result):
            for name, value in _geometry(image).items():
                setattr(layer, name, value)
        for emitter in (image.events.scale, image.events.data):
            emitter.connect(self._restart)
        self._say("Preparing… The first time on a computer, this takes about a minute.")
        callbacks: Any = {"returned": partial(self._follow, layers), "errored": self._say}
        settings = self.background.value or None, self.method.value, self.alike.value
        create_worker(session_for, image, scribbles, *settings, _connect=callbacks)

    def _follow(self, layers: list[Any], session: Session) -> None:
        if layers is not self._followed:  # overtaken by a later start
            return
        _, scribbles, result = layers
        is_alike = self.alike.value  # which may have changed meanwhile
        self._follower = Follower(session, scribbles, result, self._say, self._show_mode)
        self.resolve.enabled = True
        self._say(f"Paint in {scribbles.name}, with a label for each object or class and one for the rest.")
        self._follower.switch(is_alike)

    def _stop(self) -> None:
        if self._follower is not None:
            self._follower.stop()
        for image in self._followed[:1]:
            for emitter in (image.events.scale, image.events.data):
                emitter.disconnect(self._restart)
        self._follower, self._followed = None, []
        self.resolve.enabled = False

    def _on_removed(self, event: Any) -> None:
        if event.value in self._followed:
            self._stop()
            self._say(f"Stopped, since {event.value.name} was removed.")

    def _say(self, text: object) -> None:
        self.status.value = str(text)


def _geometry(layer: Any) -> dict[str, Any]:
    return {name: getattr(layer, name) for name in _GEOMETRY}
