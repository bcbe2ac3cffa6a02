"""Data sets, as their consumers read them back."""

import contextlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import numpy as np
import supervision
from pycocotools.coco import COCO

import fastseg
from fastseg.arrays import Array

from .datasets import BACKGROUND, OBJECT, read
from .measure import once
from .report import duration, table
from .trials import Trials

Masks = Iterator[tuple[str, Array]]
COCO_FILE = "annotations/instances_default.json"


def by_pycocotools(folder: Path) -> Masks:
    with contextlib.redirect_stdout(io.StringIO()):
        dataset = COCO(folder / COCO_FILE)
    return (
        (dataset.imgs[note["image_id"]]["file_name"], dataset.annToMask(note) > 0) for note in dataset.anns.values()
    )


def coco_by_supervision(folder: Path) -> Masks:
    dataset = supervision.DetectionDataset.from_coco(str(folder / "images"), str(folder / COCO_FILE), True)
    return ((path, found.mask[0]) for path, _, found in dataset)


def yolo_by_supervision(folder: Path) -> Masks:
    dataset = supervision.DetectionDataset.from_yolo(
        *(str(folder / n) for n in ("images", "labels", "data.yaml")), True
    )
    return ((path, found.mask[0]) for path, _, found in dataset)


def by_labelme(folder: Path) -> Masks:
    from labelme.utils import shape_to_mask

    for path in folder.glob("*.json"):
        document = json.loads(path.read_bytes())
        size = document["imageHeight"], document["imageWidth"]
        yield path.name, np.any([shape_to_mask(size, shape["points"], "polygon") for shape in document["shapes"]], 0)


CONSUMERS = [
    ("coco", "pycocotools", by_pycocotools),
    ("coco", "supervision", coco_by_supervision),
    ("coco-rle", "pycocotools", by_pycocotools),
    ("yolo", "supervision", yolo_by_supervision),
    ("labelme", "labelme", by_labelme),
]


def exports(trials: Trials) -> str:
    assert trials.data
    labels, images = (trials.data / "coco" / part for part in ("truth", "images"))
    truths = {path.stem: read(path) == OBJECT for path in labels.iterdir()}
    rows = []
    for format, consumer, read_back in CONSUMERS:
        scores = []
        for tolerance in (1, 0):
            with TemporaryDirectory() as folder:
                options = {"background": BACKGROUND, "tolerance": tolerance}
                seconds = once(fastseg.export_dataset, labels, images, folder, format, **options)
                pairs = [(mask, truths[Path(name).stem]) for name, mask in read_back(Path(folder))]
            scores.insert(0, f"{mean((mask & truth).sum() / (mask | truth).sum() for mask, truth in pairs):.3f}")
        rows.append([format, consumer, *scores, duration(seconds / len(truths))])
    return table(["format", "read by", "mean IoU", "with a tolerance of 1", "time an image"], rows)
