"""The page's other half: it hands the browser's edits to a session, and replies with what changed on screen."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...arrays import Array
from ...checks import spatial_layout
from ...editing.journal import Slices
from ...editing.session import Session
from ...palette import Color, brush_color, standing_out
from .display import Picture, Window, row_runs
from .planes import acquired_axis, planes_of

Message = dict[str, Any]

_MOST_PREVIEWED = 2**21  # pixels that are classified for a preview, which a click would have to wait for


class Reply(NamedTuple):
    message: Message
    buffers: dict[str, Array]


class Outcome(NamedTuple):
    """What came of a request's edits."""

    serial: int
    error: str = ""
    notice: str = ""


class Desk:
    """Serves any number of views. Each numbers its requests, so one that is sent again is not applied twice.

    `commands` add kinds of edit, or replace them. Each returns what to tell the user.
    """

    def __init__(self, session: Session, commands: Mapping[str, Callable[[Message], str]] | None = None) -> None:
        self.session = session
        self._commands = commands or {}
        scene, header = session.canvas.scene, session.header
        shape, mask = scene.shape, scene.grid.mask
        _, channel_axis = spatial_layout(session.image.shape, scene.channel_axis, None)
        self._picture = Picture(np.asarray(session.image), channel_axis, mask.reshape(shape) if mask.size else None)
        self._spacing = scene.spacing[-len(shape) :]
        self._planes = planes_of(shape, header)
        self._first_plane = acquired_axis(shape, self._spacing, header)
        self._outcomes: dict[str, Outcome] = {}
        self._stroking_view = ""

    @cached_property
    def colors(self) -> list[Color]:
        """Those of the first objects. They follow from the image, unless they are set."""
        overview = self._picture.rgba(Window.overview(self._planes[self._first_plane]), self._channels[0])
        return standing_out(overview[..., :3])

    def answer(self, request: Message) -> Reply:
        """The browser sends nothing more until it is answered, so whatever goes wrong is in the reply."""
        view = request["view"]
        if "ping" in request:
            return Reply({"view": view, "ping": request["ping"]}, {})
        reply = Reply({"view": view, "edited": bool(request["edits"])}, {})
        changes = self._apply_once(request)
        reply.message.update(self._outcomes[view]._asdict())
        with self.session.mutex:
            try:
                self._describe(request, changes, reply)
            except Exception as error:
                reply.message["error"] = explain(error)
        return reply

    @property
    def _channels(self) -> list[str]:
        return list(self._picture.channels)

    def _apply_once(self, request: Message) -> list[Slices]:
        view, outcome = request["view"], Outcome(request["serial"])
        if view in self._outcomes and self._outcomes[view].serial >= outcome.serial:
            return []
        changes = []
        for edit in request["edits"]:
            try:
                if command := self._commands.get(edit["kind"]):
                    outcome = outcome._replace(notice=command(edit))
                    changes.append(tuple(slice(0, extent) for extent in self.session.canvas.scene.shape))
                    continue
                with self.session.mutex:
                    changes.append(self._apply(edit, view))
            except Exception as error:  # the edits after it still count
                outcome = outcome._replace(error=explain(error))
        self._outcomes[view] = outcome
        return [change for change in changes if change]

    def _apply(self, edit: Message, view: str) -> Any:
        session, plane = self.session, self._planes[edit.get("plane", 0)]
        # A drag goes on only if no other view has come in between.
        extend = edit.get("extend", False) and self._stroking_view == view
        self._stroking_view = view
        match edit["kind"]:
            case "stroke":
                points = plane.to_array(edit["points"], edit["index"]).tolist()
                return session.stroke(points, edit["label"], edit["radius"], plane.axis, extend, edit["plain"])
            case "box":
                corners = plane.to_array(edit["corners"], edit["index"])
                # The pixels whose middles lie between them.
                starts, stops = np.ceil(corners.min(axis=0)), np.floor(corners.max(axis=0)) + 1
                return session.box(edit["label"], starts.tolist(), stops.tolist(), plane.axis)
            case "unbox":
                return session.unbox(edit["label"])
            case "lock":
                return session.toggle_lock(edit["label"])
            case "lockSlice":
                return session.toggle_slice_lock(plane.axis, edit["index"])
            case "name":
                return session.name(edit["label"], edit["name"])
            case "delete":
                return session.delete(edit["label"])
            case "alike":
                return session.switch(edit["alike"])
            case "resolve":
                return session.resolve()
            case "undo":
                return session.undo()
            case "redo":
                return session.redo()
        raise ValueError(f"there is no edit {edit['kind']!r}")

    def _describe(self, request: Message, changes: list[Slices], reply: Reply) -> None:
        reply.message["state"] = self._state()
        if (wanted := request["window"]) is None:
            reply.message["image"] = self._image()
            return
        window = Window(self._planes[wanted["plane"]], wanted["index"], *(range(*each) for each in wanted["ranges"]))
        reply.message["slice"] = self._slice(window)
        if request["whole"]:
            channel = self._channels[wanted["channel"]]
            reply.message["automatic_contrast"] = self._picture.automatic_contrast(channel)
            reply.buffers["picture"] = self._picture.rgba(window, channel, wanted["contrast"])
            rectangles = [(0, 0, len(window.rows), len(window.columns))]
        else:
            rectangles = [rectangle for change in changes if (rectangle := window.overlap(change))]
        if rectangles:
            tops, lefts, bottoms, rights = zip(*rectangles, strict=True)
            rectangle = reply.message["rectangle"] = min(tops), min(lefts), max(bottoms), max(rights)
            reply.buffers["labels"] = row_runs(window.part(rectangle).sample(self.session.canvas.labels))
            reply.buffers["marks"] = row_runs(window.part(rectangle).sample(self.session.canvas.scribbles))
        if request["hover"]:
            self._preview(request["hover"], window, reply)

    def _preview(self, hover: Message, window: Window, reply: Reply) -> None:
        """The pixels that a click would give to its label."""
        canvas, plane, label = self.session.canvas, window.plane, hover["label"]
        if canvas.alike and canvas.labels.size > _MOST_PREVIEWED:
            return
        point = plane.to_array([hover["point"]], window.at)
        where, labels = canvas.preview(point, label, hover["radius"], axis=plane.axis)
        if rectangle := window.overlap(where):
            part = window.part(rectangle)
            is_gained = (part.within(where).sample(labels) == label) & (part.sample(canvas.labels) != label)
            reply.message["previewed"] = rectangle
            reply.buffers["preview"] = row_runs(is_gained)

    def _image(self) -> Message:
        planes = [
            {
                "name": plane.name,
                "slices": plane.shape[0] if len(plane.shape) == 3 else 1,
                "shape": plane.shape[-2:],
                "spacing": [self._spacing[axis] for axis in plane.order[-2:]],
                "sides": plane.sides,
            }
            for plane in self._planes
        ]
        return {"planes": planes, "first_plane": self._first_plane, "channels": self._channels}

    def _state(self) -> Message:
        session, canvas = self.session, self.session.canvas
        locked = canvas.locked
        brushes = [
            {
                "label": label,
                "name": name,
                "color": brush_color(label, session.background, self.colors),
                "is_background": label == session.background,
                "is_locked": label in locked,
            }
            for label, name in session.names.items()
        ]
        return {
            "brushes": brushes,
            "reserved": sorted(session.reserved),
            "can_undo": canvas.can_undo,
            "can_redo": canvas.can_redo,
            "alike": canvas.alike,
        }

    def _slice(self, window: Window) -> Message:
        session, plane = self.session, window.plane
        axes = len(plane.order)
        boxes = [
            {"label": label, "rectangle": rectangle}
            for label, own in session.boxes().items()
            for box in own
            if (rectangle := plane.rectangle(box[:axes], box[axes:], window.at))
        ]
        return {"boxes": boxes, "is_locked": window.at in session.canvas.locked_slices.get(plane.axis, ())}


def explain(error: BaseException) -> str:
    return str(error) or type(error).__name__


def saving_news(path: Path, error: Exception | None) -> Message:
    """What tells every view how the latest save went."""
    return {"saved": {"place": str(path), "error": explain(error) if error else ""}}
