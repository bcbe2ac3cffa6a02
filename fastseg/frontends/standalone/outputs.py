"""What the editor's buttons write into the folder of its work. Each returns what to tell the user."""

from pathlib import Path

import numpy as np

from ...arrays import Array
from ...checks import check_image
from ...editing.project import Project
from ...editing.session import Session
from ...export import export_dataset
from ...export.formats import FORMATS
from ...io import write_cutout, write_labels
from ...io.folders import key_of, stem_of
from ...io.labels import label_format, picture_format


def save_labels(session: Session, image: Path, folder: Path) -> str:
    path = _place(folder / "labels", image, label_format(image))
    write_labels(path, _objects(session), like=image)
    return f"Saved the labels as {path}"


def save_cutout(session: Session, image: Path, folder: Path) -> str:
    labels = _objects(session)
    if not labels.any():
        raise ValueError("There is nothing to cut out: draw on an object first")
    pixels, shape = check_image(session.image, session.canvas.scene.channel_axis)
    path = _place(folder / "cutouts", image, picture_format(image))
    write_cutout(path, pixels.reshape(*shape, -1), labels, background=0, like=image)
    return f"Saved the cut-out as {path}"


def export(images: Path, folder: Path, project: Project, format: str) -> str:
    if format not in FORMATS:
        raise ValueError(f"there is no format {format!r}")
    if not (project.objects or project.done):
        raise ValueError("There is nothing to export: draw on an image first")
    emptied = set(map(key_of, folder.glob("*.npz"))) - {*project.objects, *project.done}
    for path in (folder / format).rglob("*.*"):
        if key_of(path) in emptied:  # since an earlier export, and so left out of this one
            path.unlink()
    exported = export_dataset(folder, images, folder / format, format)
    return f"Exported to {folder / format}: {exported.images} images, {sum(exported.instances.values())} instances"


def _objects(session: Session) -> Array:
    """The labels, with 0 for the background whether or not that was marked."""
    with session.mutex:
        labels = session.canvas.labels
        return np.where(labels == session.background, 0, labels)


def _place(folder: Path, image: Path, suffix: str) -> Path:
    folder.mkdir(exist_ok=True)
    return folder / f"{stem_of(image)}.{suffix}"
