"""The files that one job writes."""

from pathlib import Path

import numpy as np

from ..arrays import Array, Shape
from ..io import write_coco, write_cutout, write_labels, write_overlay
from ..io.coco import COCO_EXTENSIONS
from ..io.cutouts import CUTOUT_EXTENSIONS
from ..io.formats import family, family_name
from ..io.labels import LABEL_EXTENSIONS, distinct, likely_background
from ..io.output import check_output, same_file
from ..io.overlays import OVERLAY_EXTENSIONS
from ..io.raster import without_ones
from ..palette import BLACK, WHITE

Outputs = dict[str, Path]

_EXTENSIONS = {
    "labels": LABEL_EXTENSIONS,
    "overlay": OVERLAY_EXTENSIONS,
    "cutout": CUTOUT_EXTENSIONS,
    "coco": COCO_EXTENSIONS,
}


def check_outputs(outputs: Outputs, inputs: list[Path]) -> None:
    paths = list(outputs.values())
    for index, (name, path) in enumerate(outputs.items()):
        check_output(path, _EXTENSIONS[name], inputs)
        family(path)  # whose library may be missing
        if any(same_file(path, other) for other in paths[:index]):
            raise ValueError(f"cannot write {path}: two outputs have that name; choose another")


def _holds_volumes(path: Path) -> bool:
    return family_name(path) != "picture"


def _as_photo(shape: Shape) -> Shape:
    """A volume's shape without an axis of length one, such as that of a single DICOM file."""
    if len(shape) == 2 or 1 not in shape:
        return shape
    axis = shape.index(1)
    return shape[:axis] + shape[axis + 1 :]


def check_volume_outputs(outputs: Outputs, shape: Shape) -> None:
    for name, path in outputs.items():
        if len(without_ones(shape)) == 3 and not _holds_volumes(path):
            advice = "leave out --coco" if name == "coco" else "use .tif"
            raise ValueError(f"cannot write {path}: that format cannot hold a volume; {advice}")


def write_outputs(
    outputs: Outputs,
    file_name: str,
    image: Array,
    scribbles: Array | None,
    labels: Array,
    background: int | None,
    like: Path | None,
) -> int | None:
    """Returns the label that the cut-out leaves out, if that is a guess."""
    left_out = None
    for name, path in outputs.items():
        shape = labels.shape if name == "labels" and _holds_volumes(path) else _as_photo(labels.shape)
        own, photo = labels.reshape(shape), image.reshape(*shape, -1)
        marks = None if scribbles is None else scribbles.reshape(shape)
        own_like = like if shape == labels.shape else None
        if name == "labels":
            write_labels(path, own, own_like)
        elif name == "overlay":
            write_overlay(path, photo, own, scribbles=marks)
        elif name == "coco":
            write_coco(path, own, background=background, file_name=file_name)
        else:
            left_out = likely_background(own) if background is None else None
            write_cutout(
                path,
                photo,
                own,
                background=background if left_out is None else left_out,
                like=own_like,
                unknown=_band(marks, own) if background else None,
            )
    return left_out


def _band(marks: Array | None, labels: Array) -> Array | None:
    """A trimap's grey, if it is a band between black and white, and not the ground for a few strokes."""
    if marks is None or np.count_nonzero(marks) < marks.size / 2 or distinct(labels).tolist() != [BLACK, WHITE]:
        return None
    return marks == 0
