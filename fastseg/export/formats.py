"""The formats of data sets: the shapes that each wants of a label image, and its files."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from ..arrays import Array
from ..io.coco import coco_document, run_length_masks
from .polygons import joined, pieces_of

_LABELME_VERSION = "5.5.0"
# Some readers of YOLO round a point to a pixel, and some truncate. Just short of its centre, both get the same.
_SHORT_OF_CENTRE = 0.45


class Instance(NamedTuple):
    name: str
    shape: Any
    """As its format's `shapes` gave it."""


class Entry(NamedTuple):
    """One image of a data set."""

    file_name: str
    height: int
    width: int
    instances: list[Instance]


Files = Iterator[tuple[str, str]]
"""Paths within the data set's folder, each with its text."""


class Format(NamedTuple):
    shapes: Callable[[Array, float], dict[int, Any]]
    """For each label, from a label image and a tolerance."""
    files: Callable[[list[Entry], list[str]], Files]
    """From the images and the classes."""
    image_folder: str


def _coco_polygons(labels: Array, tolerance: float) -> dict[int, Any]:
    """COCO counts from the pixels' corners."""
    masks = run_length_masks(labels)
    for label, pieces in pieces_of(labels, tolerance, inset=False).items():
        masks[label]["segmentation"] = [(piece + 0.5).astype(int).ravel().tolist() for piece in pieces]
    return masks


def _coco_files(entries: list[Entry], classes: list[str]) -> Files:
    numbers = {name: number for number, name in enumerate(classes, 1)}
    images = [{"file_name": entry.file_name, "height": entry.height, "width": entry.width} for entry in entries]
    masks = [[(numbers[name], shape) for name, shape in entry.instances] for entry in entries]
    yield "annotations/instances_default.json", json.dumps(coco_document(images, masks, dict(enumerate(classes, 1))))


def _yolo_files(entries: list[Entry], classes: list[str]) -> Files:
    numbers = {name: number for number, name in enumerate(classes)}
    for entry in entries:
        lines = []
        for name, pieces in entry.instances:
            points = (joined(pieces) + _SHORT_OF_CENTRE) / (entry.width, entry.height)
            lines.append(" ".join([str(numbers[name]), *(f"{value:.6f}" for value in points.ravel().tolist())]) + "\n")
        yield f"labels/{Path(entry.file_name).stem}.txt", "".join(lines)
    names = ", ".join(map(_yaml_text, classes))
    yield "data.yaml", f"train: images\nval: images\nnc: {len(classes)}\nnames: [{names}]\n"


def _yaml_text(text: str) -> str:
    """Python's escapes are also YAML's."""
    return '"' + text.encode("unicode_escape").decode().replace('"', '\\"') + '"'


def _labelme_files(entries: list[Entry], classes: list[str]) -> Files:
    for entry in entries:
        shapes = [
            {"label": name, "points": piece.tolist(), "group_id": group, "shape_type": "polygon", "flags": {}}
            for group, (name, pieces) in enumerate(entry.instances, 1)
            for piece in pieces
        ]
        image = {
            "imagePath": entry.file_name,
            "imageData": None,
            "imageHeight": entry.height,
            "imageWidth": entry.width,
        }
        document: dict[str, Any] = {"version": _LABELME_VERSION, "flags": {}, "shapes": shapes, **image}
        yield f"{Path(entry.file_name).stem}.json", json.dumps(document)


# The readers of YOLO and labelme fill a polygon's outline too, so theirs run through pixels.
_inset_pieces = partial(pieces_of, inset=True)

FORMATS = {
    "coco": Format(_coco_polygons, _coco_files, "images"),
    "coco-rle": Format(lambda labels, tolerance: run_length_masks(labels), _coco_files, "images"),
    "yolo": Format(_inset_pieces, _yolo_files, "images"),
    "labelme": Format(_inset_pieces, _labelme_files, "."),
}
