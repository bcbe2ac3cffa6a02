"""COCO JSON with run-length masks."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array
from .labels import as_labels, run_starts
from .output import check_output, replacing
from .raster import FilePath

COCO_EXTENSIONS = (".json",)

Fields = dict[str, Any]


def write_coco(
    path: FilePath,
    labels: ArrayLike,
    *,
    background: int | None = None,
    file_name: str = "",
    names: Mapping[int, str] | None = None,
) -> None:
    """Write labels of shape (rows, cols) as a COCO data set of one image, atomically.

    Each label but 0 and `background` becomes a category with that id, and one annotation with a compressed
    run-length mask. `file_name` is the image's, and `names` names the categories.

    >>> import fastseg, json, pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "coco.json")
    ...     fastseg.write_coco(path, [[1, 2, 2], [1, 1, 1]], background=1)
    ...     json.loads(path.read_text())["annotations"][0]["bbox"]
    [1, 0, 2, 1]
    """
    check_output(path, COCO_EXTENSIONS)
    labels = as_labels(labels)
    if labels.ndim != 2:
        raise ValueError(f"cannot write {path}: COCO holds no volumes, and the labels' shape is {labels.shape}")
    masks = {label: mask for label, mask in run_length_masks(labels).items() if label != background}
    image = {"file_name": file_name, "height": labels.shape[0], "width": labels.shape[1]}
    categories = {label: (names or {}).get(label, str(label)) for label in masks}
    with replacing(path) as draft:
        draft.write_text(json.dumps(coco_document([image], [list(masks.items())], categories)), encoding="ascii")


def coco_document(images: list[Fields], masks: list[list[tuple[int, Fields]]], categories: Mapping[int, str]) -> Fields:
    """`masks` has each image's, with the ids of their categories."""
    annotations = [
        {"image_id": image_id, "category_id": category, "iscrowd": 0, **mask}
        for image_id, own in enumerate(masks, 1)
        for category, mask in own
    ]
    return {
        "info": {},
        "licenses": [],
        "images": [{"id": number, **image} for number, image in enumerate(images, 1)],
        "categories": [{"id": number, "name": name, "supercategory": ""} for number, name in categories.items()],
        "annotations": [{"id": number, **annotation} for number, annotation in enumerate(annotations, 1)],
    }


def run_length_masks(labels: Array) -> dict[int, Fields]:
    """For each label but 0."""
    flat = labels.ravel("F")
    starts = run_starts(flat)
    runs = np.column_stack([starts, np.append(starts[1:], flat.size)])[np.argsort(flat[starts], kind="stable")]
    values, firsts = np.unique(flat[runs[:, 0]], return_index=True)
    own_runs = zip(values.tolist(), np.split(runs, firsts[1:]), strict=True)
    return {label: _mask(own, *labels.shape) for label, own in own_runs if label}


def _mask(runs: Array, height: int, width: int) -> Fields:
    """The fields that describe a mask, from its (start, stop) runs down the columns."""
    counts = np.trim_zeros(np.diff(runs.ravel(), prepend=0, append=height * width), "b")
    columns, rows = np.divmod(runs - [0, 1], height)
    wraps = (columns[:, 0] != columns[:, 1]).any()
    top, bottom = (0, height - 1) if wraps else (int(rows.min()), int(rows.max()))
    return {
        "segmentation": {"size": [height, width], "counts": _compress(counts.tolist())},
        "area": int(np.diff(runs).sum()),
        "bbox": [int(columns.min()), top, int(np.ptp(columns)) + 1, bottom - top + 1],
    }


def _compress(counts: list[int]) -> str:
    """COCO's text for run lengths: signed differences, five bits to a character, lowest bits first."""
    text = bytearray()
    for index, count in enumerate(counts):
        rest = count - counts[index - 2] if index > 2 else count
        while not -16 <= rest < 16:
            text.append(48 + 32 + rest % 32)
            rest >>= 5
        text.append(48 + rest % 32)
    return text.decode()
