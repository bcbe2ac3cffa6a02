import errno
import json
import os

import nibabel
import numpy as np
import pytest
import tifffile
from PIL import Image
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO

from fastseg import (
    read_image,
    read_scribbles,
    read_spacing,
    write_coco,
    write_cutout,
    write_labels,
    write_overlay,
)
from fastseg.palette import display_color

RNG = np.random.default_rng(0)
IMAGE = RNG.integers(1, 256, (40, 50, 3), np.uint8)
LABELS = np.where(np.hypot(*np.ogrid[-20:20, -25:25]) < 12, 2, 1)


@pytest.mark.parametrize("suffix", ["png", "PNG", "tif", "nii", "nii.gz", "npy", "NPY"])
@pytest.mark.parametrize("top", [1, 255, 256, 65_535])
def test_labels_read_back_exactly(tmp_path, suffix, top):
    labels = RNG.integers(0, top + 1, (9, 3))
    labels[0, 0] = top
    write_labels(tmp_path / f"a.{suffix}", labels)
    np.testing.assert_array_equal(read_scribbles(tmp_path / f"a.{suffix}"), labels)
    assert os.listdir(tmp_path) == [f"a.{suffix}"]


@pytest.mark.parametrize("suffix", ["png", "tif", "nii", "npy"])
@pytest.mark.parametrize("values", [(255, 7, 0), (0, 100, 200)])
def test_labels_that_look_like_paint_read_back_exactly(tmp_path, suffix, values):
    labels = np.uint8(values)[np.pad(np.pad(np.full((8, 8), 2), 1, constant_values=1), 10)]
    write_labels(tmp_path / f"a.{suffix}", labels)
    np.testing.assert_array_equal(read_scribbles(tmp_path / f"a.{suffix}"), labels)


@pytest.mark.parametrize(("top", "mode"), [(255, "P"), (256, "I;16")])
def test_other_programs_read_the_png(tmp_path, top, mode):
    write_labels(tmp_path / "a.png", [[0, 1, top]])
    with Image.open(tmp_path / "a.png") as picture:
        assert picture.mode == mode and np.array(picture).tolist() == [[0, 1, top]]


@pytest.mark.parametrize("suffix", ["tif", "nii.gz", "npy"])
@pytest.mark.parametrize("shape", [(3, 5, 6), (5, 6, 3), (1, 5, 6), (5, 6, 1)])
@pytest.mark.parametrize("top", [255, 2**40])
def test_volumes_read_back_exactly(tmp_path, suffix, shape, top):
    labels = RNG.integers(0, top, shape, np.min_scalar_type(top))
    write_labels(tmp_path / f"a.{suffix}", labels)
    np.testing.assert_array_equal(read_scribbles(tmp_path / f"a.{suffix}", labels), labels)


@pytest.mark.parametrize(
    ("name", "labels", "cause"),
    [
        ("a.jpg", LABELS, "lossy"),
        ("a.webp", LABELS, "lossy"),
        ("a.png", LABELS * 40_000, "up to 65535"),
        ("a.png", np.stack([LABELS] * 2), "volume"),
        ("a.png", -LABELS, "negative"),
        ("a.png", LABELS / 2, "fractions"),
    ],
)
def test_labels_that_would_change_are_refused(tmp_path, name, labels, cause):
    with pytest.raises(ValueError, match=cause):
        write_labels(tmp_path / name, labels)
    assert not os.listdir(tmp_path)


@pytest.fixture
def scan(tmp_path):
    affine = np.array([[0, -0.5, 0, 10], [2, 0, 0, -20], [0, 0, 4, 30], [0, 0, 0, 1]])
    image = nibabel.Nifti1Image(RNG.integers(0, 99, (5, 6, 7), np.int16), affine)
    image.set_qform(affine, "scanner")
    image.header.set_slope_inter(3, -1024)
    nibabel.save(image, tmp_path / "scan.nii")
    return tmp_path / "scan.nii"


def test_nifti_geometry_is_copied(tmp_path, scan):
    labels = RNG.integers(0, 300, (5, 6, 7))
    write_labels(tmp_path / "a.nii.gz", labels, like=scan)
    written, source = nibabel.load(tmp_path / "a.nii.gz"), nibabel.load(scan)
    np.testing.assert_array_equal(written.affine, source.affine)
    np.testing.assert_array_equal(written.dataobj, labels)
    assert written.header["qform_code"] == 1


@pytest.mark.parametrize("top", [3, 70_000])
def test_spacing_crosses_formats(tmp_path, scan, top):
    for name in ("a.tif", "b.tif", "c.nii"):
        write_labels(tmp_path / name, np.full((5, 6, 7), top), like=scan)
        scan = tmp_path / name
        assert read_spacing(scan) == (2, 0.5, 4)
        assert (read_scribbles(scan) == top).all()


@pytest.mark.parametrize("shape", [(6, 7), (5, 6, 7)])
def test_a_plain_tiffs_resolution_is_copied(tmp_path, shape):
    tifffile.imwrite(tmp_path / "a.tif", np.zeros(shape), resolution=(40, 30), resolutionunit="centimeter")
    write_labels(tmp_path / "b.tif", np.ones(shape), like=tmp_path / "a.tif")
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        assert (file.pages[0].resolution, file.pages[0].resolutionunit) == ((40, 30), 3)


def test_like_must_fit_and_is_never_overwritten(tmp_path, scan):
    with pytest.raises(ValueError, match=r"40×50.*5×6×7"):
        write_labels(tmp_path / "a.nii", LABELS, like=scan)
    os.link(scan, tmp_path / "alias.nii")
    with pytest.raises(ValueError, match="overwrite the input"):
        write_labels(tmp_path / "alias.nii", np.ones((5, 6, 7)), like=scan)


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.png", lambda path: write_labels(path, LABELS)),
        ("a.jpg", lambda path: write_overlay(path, IMAGE, LABELS)),
        ("a.png", lambda path: write_cutout(path, IMAGE, LABELS)),
        ("a.json", lambda path: write_coco(path, LABELS)),
    ],
)
def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch, name, write):
    def fail(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / name).write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match=f"No space.*{name}"):
        write(tmp_path / name)
    assert (tmp_path / name).read_text() == "old" and os.listdir(tmp_path) == [name]


def test_overlay_tints_labels_and_shows_strokes(tmp_path):
    marks = np.zeros_like(LABELS)
    marks[20, 25] = 2
    write_overlay(tmp_path / "a.png", IMAGE, 2 * (LABELS - 1), scribbles=marks, opacity=0.5)
    overlay = read_image(tmp_path / "a.png")
    np.testing.assert_array_equal(overlay[:5], IMAGE[:5])
    np.testing.assert_allclose(overlay[15, 25], IMAGE[15, 25] / 2 + np.array(display_color(2)) / 2, atol=1)
    assert tuple(overlay[20, 25]) == display_color(2)


def test_a_deep_volume_is_stretched_for_display(tmp_path):
    volume = np.stack([IMAGE[..., 0] * np.uint16(16)] * 5)
    write_overlay(tmp_path / "a.tif", volume, np.zeros_like(volume))
    np.testing.assert_allclose(tifffile.imread(tmp_path / "a.tif")[2, ..., 1], IMAGE[..., 0], atol=2)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize("labels", [LABELS, RNG.integers(0, 5, (31, 7)), np.full((300, 400), 9), [[4, 1, 4]]])
def test_pycocotools_decodes_exactly(tmp_path, labels):
    labels = np.array(labels)
    write_coco(tmp_path / "a.json", labels, background=1, file_name='é "a".jpg', names={2: "disc"})
    dataset = COCO(tmp_path / "a.json")
    assert set(dataset.cats) == set(np.unique(labels)) - {0, 1} and len(dataset.anns) == len(dataset.cats)
    for note in dataset.anns.values():
        np.testing.assert_array_equal(dataset.annToMask(note), labels == note["category_id"])
        assert note["area"] == coco_mask.area(note["segmentation"])
        assert note["bbox"] == coco_mask.toBbox(note["segmentation"]).tolist()
    assert dataset.dataset["licenses"] == []
    assert json.loads((tmp_path / "a.json").read_text())["images"][0]["file_name"] == 'é "a".jpg'
