"""Data sets, read back by the programs that take them."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import supervision
from numpy.testing import assert_array_equal
from PIL import Image
from pycocotools.coco import COCO
from scipy import ndimage

import fastseg
from fastseg import export_dataset, write_labels
from fastseg.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")

RADIUS = np.hypot(*np.ogrid[-40:40, -40:80])
PHOTO = np.random.default_rng(0).integers(0, 256, (80, 120, 3), np.uint8)
LABELS = np.select([RADIUS < 8, RADIUS < 15, RADIUS < 30], [3, 1, 2], 1)  # a ring round an island
LABELS[5:30, 80:110] = LABELS[32:60, 85:120] = 4  # two pieces
ODD_NAME = 'é "猫": #1,\\ 🐈'
NAMES = {2: "cat", 3: "cat", 4: ODD_NAME}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("labels", "photos"):
        os.mkdir(name)
    add("a.v2", LABELS)


def add(stem, labels):
    Image.fromarray(PHOTO).save(f"photos/{stem}.jpg")
    write_labels(f"labels/{stem}.png", labels)


def by_pycocotools():
    dataset = COCO("out/annotations/instances_default.json")
    assert all(Path("out/images", image["file_name"]).is_file() for image in dataset.imgs.values())
    return [(dataset.cats[note["category_id"]]["name"], dataset.annToMask(note) > 0) for note in dataset.anns.values()]


def by_supervision(dataset):
    found = [detections for _, _, detections in dataset if len(detections)]
    return [
        (dataset.classes[kind], mask) for each in found for kind, mask in zip(each.class_id, each.mask, strict=True)
    ]


def yolo_by_supervision():
    return by_supervision(supervision.DetectionDataset.from_yolo("out/images", "out/labels", "out/data.yaml", True))


def by_labelme():
    labelme = pytest.importorskip("labelme")
    masks = {}
    for path in sorted(Path("out").glob("*.json")):
        for shape in labelme.LabelFile(str(path)).shapes:
            key = shape["label"], path, shape["group_id"]
            masks[key] = masks.get(key, False) | labelme.utils.shape_to_mask(LABELS.shape, shape["points"], "polygon")
    return [(key[0], mask) for key, mask in masks.items()]


READERS = {"coco": by_pycocotools, "coco-rle": by_pycocotools, "yolo": yolo_by_supervision, "labelme": by_labelme}


@pytest.mark.parametrize("format", READERS)
def test_instances_holes_pieces_and_names_come_back(format):
    add("empty", 0 * LABELS + 1)
    exported = export_dataset("labels", "photos", "out", format, names=NAMES, background=1)
    assert exported == (2, {"cat": 2, ODD_NAME: 1}, None)
    for (name, mask), label in zip(READERS[format](), NAMES, strict=True):
        assert name == NAMES[label]
        assert np.count_nonzero(mask != (label == LABELS)) <= (6 if format == "yolo" else 0)  # lines that join rings


@pytest.mark.parametrize("format", ["coco", "labelme"])
@pytest.mark.parametrize("seed", range(5))
def test_any_shape_comes_back(format, seed):
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=LABELS.shape), seed / 2)
    add("a.v2", labels := np.digitize(noise, np.quantile(noise, [0.2, 0.8])))
    export_dataset("labels", "photos", "out", format)
    for name, mask in READERS[format]():
        assert np.mean(mask == (labels == int(name))) >= (1 if format == "coco" else 0.97)


def test_supervision_reads_coco_too():
    export_dataset("labels", "photos", "out", names=NAMES)
    dataset = supervision.DetectionDataset.from_coco("out/images", "out/annotations/instances_default.json", True)
    for (name, mask), label in zip(by_supervision(dataset), NAMES, strict=True):
        assert name == NAMES[label] and mask[label == LABELS].all() and mask.sum() < 1.2 * (label == LABELS).sum()


def test_a_tolerance_saves_points():
    sizes = []
    for tolerance in (0, 1):
        export_dataset("labels", "photos", "out", "yolo", tolerance=tolerance)
        sizes.append(Path("out/labels/a.v2.txt").stat().st_size)
    ring = yolo_by_supervision()[0][1]
    assert sizes[1] < sizes[0] / 3 and (ring & (LABELS == 2)).sum() / (ring | (LABELS == 2)).sum() > 0.9


def test_names_and_the_background_come_from_saved_edits():
    canvas = fastseg.Canvas(PHOTO, LABELS.astype(np.uint8), background=3, names={1: "lawn", 2: "Label 2", 4: "dog"})
    canvas.save("labels/a.v2.npz")
    assert export_dataset("labels", "photos", "out").instances == {"2": 1, "dog": 1, "lawn": 1}
    os.remove("labels/a.v2.png")
    assert export_dataset("labels", "photos", "out", names={2: "dog"}).instances == {"dog": 2, "lawn": 1}
    assert_array_equal(by_pycocotools()[0][1], LABELS == 1)


def test_masks_from_other_programs():
    Image.fromarray(np.uint8(255 * (RADIUS > 9))).save("labels/a.v2.png")
    export_dataset("labels", "photos", "out")
    assert_array_equal(by_pycocotools()[0][1], RADIUS > 9)
    for stem, colours in {"a.v2": [(128, 0, 0), (255, 0, 0)], "b": [(128, 0, 0), (0, 0, 0)]}.items():
        add(stem, LABELS)
        Image.fromarray(np.uint8([(0, 0, 0)] * 3 + colours)[LABELS]).save(f"labels/{stem}.png")
    assert export_dataset("labels", "photos", "out").instances == {"2": 1, "9": 2}


def test_a_photo_that_needs_turning_becomes_an_upright_png():
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PHOTO)).save("photos/a.v2.jpg", exif=exif)
    export_dataset("labels", "photos", "out", "labelme")
    name = json.loads(Path("out/a.v2.json").read_text())["imagePath"]
    assert_array_equal(Image.open(f"out/{name}"), fastseg.read_image("photos/a.v2.jpg"))


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("", "left out label 1"),
        ("--rle --background 0", "1 (1), 2 (1), 3 (1), 4 (1)"),
        ("--format yolo --names red=big,old,3=big,old --default-name dog", "classes: big,old (2), dog (1)"),
    ],
)
def test_the_command(capsys, flags, said):
    assert main(f"export labels --images photos -o out {flags}".split()) == 0
    assert said in capsys.readouterr().out


@pytest.mark.parametrize(
    ("spoil", "output", "cause"),
    [
        (lambda: write_labels("labels/z.png", LABELS), "out", "z.png has no image"),
        (lambda: add("z", LABELS[1:]), "out", "z.png: it is 79×120"),
        (lambda: write_labels("labels/a.v2.tif", LABELS), "out", "share a name"),
        (lambda: write_labels(Path("labels/a.v2.png").rename("labels/a.v2.tif"), [LABELS] * 2), "out", "volume"),
        (lambda: os.remove("labels/a.v2.png"), "out", "holds no labels"),
        (lambda: None, "photos", "input folders"),
    ],
)
def test_a_mistake_writes_nothing(spoil, output, cause):
    spoil()
    before = set(Path().rglob("*"))
    with pytest.raises(ValueError, match=cause):
        export_dataset("labels", "photos", output)
    assert set(Path().rglob("*")) == before
