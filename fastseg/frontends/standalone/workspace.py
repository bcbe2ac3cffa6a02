"""Some images, the sessions of the latest few, and the folder that their work is saved in."""

import copy
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from ...editing.autosave import Autosave
from ...editing.names import chosen_names, labels_in
from ...editing.opening import new_session, resumed_session, subject_of
from ...editing.project import Project, write_project
from ...editing.session import Session
from ...methods.base import Method
from ...startup import warm_up_for
from ..browser.desk import Desk, Message, Reply, explain, saving_news
from . import outputs
from .album import Item, rough_mask

_MOST_OPEN = 3  # images that keep their history,
_MOST_OPEN_PIXELS = 60_000_000  # unless they are larger than this together


@dataclass
class _Open:
    item: Item
    desk: Desk
    saved_version: int | None  # of the session


class Workspace:
    """One thread at a time calls `answer`. `announce` is given news for every view, on any thread.

    A `method` overrules the one that an image was saved with.
    """

    def __init__(
        self,
        items: list[Item],
        folder: Path,
        project: Project,
        prior_label: int | None = None,
        method: Method | None = None,
    ) -> None:
        self.items, self.folder = items, folder
        self.announce: Callable[[Message], None] = lambda news: None
        self._project, self._prior_label = project, prior_label
        self._options = {} if method is None else {"method": method}
        self._ahead: dict[int, Future[_Open]] = {}  # the next image, where preparing it is slow
        self._loader = ThreadPoolExecutor(1)
        self._written: Project | None = None
        self._open: dict[int, _Open] = {}  # the latest last
        self._mutex = threading.Lock()  # for those three, which saving reads
        self._autosave = Autosave(self._save, lambda error: self.announce(saving_news(folder, error)))

    @property
    def current(self) -> int:
        """The image that was opened last."""
        return next((index for index, item in enumerate(self.items) if item.key == self._project.current), 0)

    def greeting(self) -> list[Message]:
        """What a new view is told."""
        images = {"names": [item.image.name for item in self.items], "current": self.current}
        return [{"images": images}, self._progress(), saving_news(self.folder, self._autosave.error)]

    def answer(self, request: Message) -> Reply:
        try:
            desk = self.desk(request["image"])
        except Exception as error:  # the other images may be fine
            outcome = {"view": request["view"], "serial": request.get("serial"), "error": explain(error), "notice": ""}
            return Reply(outcome, {})
        return desk.answer(request)

    def desk(self, index: int) -> Desk:
        if index not in range(len(self.items)):
            raise ValueError(f"there is no image {index!r}")
        if index != next(reversed(self._open), None):
            self._turn_to(index)
        return self._open[index].desk

    def flush(self) -> None:
        self._autosave.flush()

    def _turn_to(self, index: int) -> None:
        opened = self._open.get(index) or self._open_anew(index)
        session = opened.desk.session
        with session.mutex:
            session.share_names(self._project.names)
        with self._mutex:
            self._open = {other: own for other, own in self._open.items() if other != index} | {index: opened}
            self._project.current = opened.item.key
            self._project.colors = opened.desk.colors = self._project.colors or opened.desk.colors
        self._autosave.touch()
        self._close_oldest()
        if session.canvas.scene.survey is not None:
            self._look_ahead(index + 1)

    def _open_anew(self, index: int) -> _Open:
        """Saved work brings along the classes that the project lacks."""
        ahead = self._ahead.pop(index, None)
        opened = ahead.result() if ahead else self._load(self.items[index])
        if opened.saved_version is not None:
            session, project = opened.desk.session, self._project
            own = {label: name for label, name in _class_names(session).items() if label not in project.names}
            with self._mutex:
                project.names = project.names | {label: name for label, name in own.items() if session.uses(label)}
        return opened

    def _look_ahead(self, index: int) -> None:
        """Prepare an image while the user works on the one before it."""
        if index < len(self.items) and index not in self._open and index not in self._ahead:
            for earlier in self._ahead.values():
                earlier.cancel()
            self._ahead = {index: self._loader.submit(self._load, self.items[index])}

    def _load(self, item: Item) -> _Open:
        project, saved = self._project, self._saved_path(item)
        subject = subject_of(item.image, self._options)
        if saved.exists():
            session = resumed_session(subject, saved, dict)
        else:
            subject.options["background"] = project.background
            prior = rough_mask(item, self._prior_label, project.background)
            session = new_session(subject, prior=prior, names=project.names)
        warm_up_for(session.canvas)
        session.on_change.append(partial(self._note_change, session))
        commands: dict[str, Callable[[Message], str]] = {
            "done": partial(self._set_done, item),
            "delete": partial(self._delete, item, session),
            "saveLabels": lambda _: outputs.save_labels(session, item.image, self.folder),
            "saveCutout": lambda _: outputs.save_cutout(session, item.image, self.folder),
            "export": self._export,
        }
        return _Open(item, Desk(session, commands), session.version if saved.exists() else None)

    def _close_oldest(self) -> None:
        """Work that cannot be saved stays open."""
        while len(self._open) > 1 and (len(self._open) > _MOST_OPEN or self._open_pixels() > _MOST_OPEN_PIXELS):
            try:
                self.flush()
            except Exception:  # every view has been told
                return
            with self._mutex:
                del self._open[next(iter(self._open))]

    def _open_pixels(self) -> int:
        return sum(int(np.prod(own.desk.session.canvas.scene.shape)) for own in self._open.values())

    def _note_change(self, session: Session) -> None:
        with self._mutex:
            self._project.names = _class_names(session)
        self._autosave.touch()

    def _set_done(self, item: Item, edit: Message) -> str:
        with self._mutex:
            others = set(self._project.done) - {item.key}
            self._project.done = sorted(others | {item.key} if edit["done"] else others)
        self._autosave.touch()
        self.announce(self._progress())
        return ""

    def _delete(self, item: Item, session: Session, edit: Message) -> str:
        """A class stays for as long as any image has it."""
        self.flush()
        label, project = edit["label"], self._project
        others = [key for key, labels in project.objects.items() if key != item.key and label in labels]
        with session.mutex:
            if not (others and label in project.names):
                session.delete(label)
                return ""
            session.clear(label)
        return f"{project.names[label]} is gone from this image. It stays in the list, since {others[0]} has it."

    def _export(self, edit: Message) -> str:
        self.flush()
        return outputs.export(self.items[0].image.parent, self.folder, self._project, edit["format"])

    def _progress(self) -> Message:
        done, begun = set(self._project.done), self._project.objects
        stages = ["done" if item.key in done else "begun" if item.key in begun else "new" for item in self.items]
        return {"progress": stages}

    def _saved_path(self, item: Item) -> Path:
        return self.folder / f"{item.key}.npz"

    def _save(self) -> None:
        with self._mutex:
            opened = list(self._open.values())
        for own in opened:
            self._save_edits(own)
        with self._mutex:
            project = copy.copy(self._project)
        if project != self._written:
            write_project(self.folder, project)
            self._written = project
            self.announce(self._progress())

    def _save_edits(self, opened: _Open) -> None:
        """An image that was only looked at gets no file, and so stays out of the data set."""
        item, session = opened.item, opened.desk.session
        version = session.version
        if version == opened.saved_version or not (session.is_drawn or item.key in self._project.done):
            return
        saved = session.save(self._saved_path(item))
        opened.saved_version = version
        assert saved.labels is not None
        objects = sorted(labels_in(saved.labels) - {session.background})
        with self._mutex:
            others = {key: labels for key, labels in self._project.objects.items() if key != item.key}
            self._project.objects = others | {item.key: objects} if objects else others


def _class_names(session: Session) -> dict[int, str]:
    return {label: name for label, name in chosen_names(session.names).items() if label != session.background}
