import json
import os
import subprocess
import sys
from pathlib import Path

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image

import fastseg
from fastseg import read_image, read_scribbles, read_spacing


def assert_close(path, truth):
    assert np.mean(read_scribbles(path) == truth) > 0.98


@pytest.mark.parametrize("method", ["fused", "atp", "lgc"])
def test_every_output(fastseg_command, scene, method):
    run = fastseg_command(
        f"segment photo.png paint.png -o out.png --method {method} --background blue "
        "--overlay over.jpg --cutout cut.png --coco coco.json"
    )
    assert run.status == 0 and "labels found: 1 (blue), 2 (red)" in run.out
    expected = fastseg.segment(read_image("photo.png"), read_scribbles("marks.png"), method=method)
    np.testing.assert_array_equal(read_scribbles("out.png"), expected)
    assert read_image("over.jpg").shape == (60, 80, 3)
    with Image.open("cut.png") as cutout:
        np.testing.assert_array_equal(np.array(cutout)[..., 3] > 127, read_scribbles("out.png") == 2)
    assert [note["category_id"] for note in json.loads(Path("coco.json").read_text())["annotations"]] == [2]


def test_the_cutout_says_which_label_it_left_out(fastseg_command, scene):
    run = fastseg_command("segment photo.png paint.png -o out.png --cutout cut.png --colors blue=9,#f00=4")
    assert "4 (#f00), 9 (blue)" in run.out and "leaves out label 9" in run.out
    assert_close("out.png", np.array([0, 9, 4])[scene])


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--method atp --steepness 3 --regions pixels", {"method": fastseg.ATP(3), "regions": "pixels"}),
        ("--method lgc --alpha 0.5 --kernel-width 0.2", {"method": fastseg.LGC(0.5, 0.2)}),
        ("--weight smoothness=0.5 --regions 30", {"method": fastseg.Fused(smoothness=0.5), "regions": 30}),
        ("--spacing 3,1 --background 0", {"spacing": (3, 1), "background": 0}),
        ("--box 8,18,52,62", {"boxes": {2: [(8, 18, 52, 62)]}}),
        ("--box 2:8,18,52,40 --box 2:8,40,52,62", {"boxes": {2: [(8, 18, 52, 40), (8, 40, 52, 62)]}}),
        ("--box 50,0,60,10 --box 300:40,70,60,80", {"boxes": {301: [(50, 0, 60, 10)], 300: [(40, 70, 60, 80)]}}),
    ],
)
def test_options_reach_the_library(fastseg_command, scene, monkeypatch, flags, options):
    calls, segment = [], fastseg.segment
    monkeypatch.setattr(fastseg, "segment", lambda *args, **given: calls.append(given) or segment(*args, **given))
    assert fastseg_command(f"segment photo.png marks.png -o out.png {flags}").status == 0
    assert {name: calls[0][name] for name in options} == options


@pytest.mark.parametrize("output", ["--cutout a.png", "--overlay a.jpg", "--coco a.json"])
def test_any_one_output_will_do(fastseg_command, scene, output):
    before = set(os.listdir())
    assert fastseg_command(f"segment photo.png marks.png {output}").status == 0
    assert set(os.listdir()) - before == {output.split()[1]}


def test_a_trimap_is_matted_within_its_band_and_the_photos_resolution_kept(fastseg_command, scene):
    Image.open("photo.png").save("photo.tif", dpi=(300, 300))
    radius = np.hypot(*np.ogrid[-30:30, -40:40])
    trimap = np.select([radius < 12, radius < 24], [255, 128], 0).astype(np.uint8)
    Image.fromarray(trimap).save("trimap.png")
    assert fastseg_command("segment photo.tif trimap.png -o out.png --cutout cut.png --coco a.json").status == 0
    assert_close("out.png", scene + 253)
    with Image.open("cut.png") as cutout:
        np.testing.assert_array_equal(cutout, fastseg.cutout(read_image("photo.png"), trimap))
        assert round(cutout.info["dpi"][0]) == 300
    assert [note["category_id"] for note in json.loads(Path("a.json").read_text())["annotations"]] == [255]


def test_a_single_dicom_file_is_a_photo(fastseg_command, scene):
    sitk.WriteImage(sitk.GetImageFromArray(read_image("photo.png")[..., 0] * np.uint16(9)), "a.dcm")
    assert fastseg_command("segment a.dcm paint.png -o out.png --cutout cut.png --overlay o.jpg").status == 0
    assert_close("out.png", scene)
    assert fastseg_command("segment a.dcm --prior out.png -o again.png").status == 0
    assert_close("again.png", scene)


def test_no_data_takes_no_part(fastseg_command, scene):
    heights = np.where(np.arange(80) < 70, read_image("photo.png")[..., 0], np.float32(-9999))
    tifffile.imwrite("a.tif", heights, extratags=[(42113, "s", 0, "-9999")])
    assert fastseg_command("segment a.tif marks.png -o out.tif --cutout cut.png --overlay over.png").status == 0
    assert_close("out.tif", scene * (np.arange(80) < 70))
    assert np.ptp(read_image("over.png")[[30, 15], [40, 5], 1]) > 60


def test_a_box_alone(fastseg_command, scene):
    assert fastseg_command("segment photo.png --box 8,18,52,62 -o out.png").status == 0
    assert_close("out.png", scene - 1)


def test_a_prior_alone_and_with_marks(fastseg_command, scene):
    Image.fromarray(np.roll(scene == 2, 3, axis=1)[::4, ::4]).save("rough.png")
    for arguments, labels in (("", [0, 0, 2]), ("--prior-label 7", [0, 0, 7]), ("marks.png", [0, 1, 2])):
        assert fastseg_command(f"segment photo.png {arguments} --prior rough.png -o out.png").status == 0
        assert_close("out.png", np.take(labels, scene))
    assert "--prior-label" in fastseg_command("segment photo.png --prior rough.png --background 2 -o out.png").err
    assert "overwrite the input" in fastseg_command("segment photo.png --prior rough.png -o rough.png").err


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "RGBA", "P"])
def test_mask_and_regions_from_files(fastseg_command, scene, mode):
    inside = np.broadcast_to(np.arange(80) < 70, scene.shape)
    Image.fromarray(inside).convert("L").convert(mode).save("mask.png")
    np.save("regions.npy", scene)
    fastseg_command("segment photo.png marks.png -o out.png --mask mask.png --regions regions.npy")
    np.testing.assert_array_equal(read_scribbles("out.png"), scene * inside)


def test_channels_first(fastseg_command, scene):
    np.save("photo.npy", np.moveaxis(read_image("photo.png"), -1, 0))
    assert "set the channel axis to 0" in fastseg_command("segment photo.npy marks.png -o out.png").err
    assert fastseg_command("segment photo.npy marks.png -o out.png --channel-axis 0").status == 0
    assert_close("out.png", scene)


@pytest.fixture
def volume(fastseg_command, scene):
    marks = np.zeros((3, *scene.shape), np.uint8)
    marks[1] = read_scribbles("marks.png")
    return np.stack([read_image("photo.png")[..., 0] * np.uint16(16)] * 3), marks


def test_a_tiff_stack_keeps_its_voxel_size(fastseg_command, volume):
    image, marks = volume
    tifffile.imwrite("a.tif", image, imagej=True, resolution=(2, 2), metadata={"axes": "ZYX", "spacing": 3})
    np.save("marks.npy", marks)
    assert fastseg_command("segment a.tif marks.npy -o out.tif --overlay over.tif").status == 0
    assert read_spacing("out.tif") == (3, 0.5, 0.5)
    np.testing.assert_array_equal(tifffile.imread("out.tif"), fastseg.segment(image, marks, spacing=(6, 1, 1)))
    assert "cannot hold a volume" in fastseg_command("segment a.tif marks.npy -o out.png").err


def test_a_nifti_of_three_slices_is_not_rgb_and_keeps_its_affine(fastseg_command, volume):
    image, marks = (part.T for part in volume)
    affine = np.array([[-1, 0, 0, 40], [0, 1, 0, -30], [0, 0, 5, 7], [0, 0, 0, 1.0]])
    for name, data, axes in (("a", image, affine), ("marks", marks, affine), ("flipped", marks, abs(affine))):
        nibabel.save(nibabel.Nifti1Image(data, axes), f"{name}.nii.gz")
    assert fastseg_command("segment a.nii.gz marks.nii.gz -o out.nii.gz").status == 0
    written = nibabel.load("out.nii.gz")
    np.testing.assert_array_equal(written.affine, affine)
    np.testing.assert_array_equal(written.dataobj, fastseg.segment(image, marks, spacing=(1, 1, 5)))
    assert "lies outside the image" in fastseg_command("segment a.nii.gz flipped.nii.gz -o b.nii").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "required"),
        ("segment photo.png marks.png", "--output"),
        ("segment photo.png -o out.png", "scribbles"),
        ("segment gone.png marks.png -o out.png", "gone.png: No such file"),
        ("segment photo.png cut.png -o out.png", "cut.png: it is truncated"),
        ("segment photo.png small.png -o out.png", "5×6, but the image is 60×80"),
        ("segment photo.png photo.png -o out.png", "holds no marks"),
        ("segment photo.png marks.png -o out.jpg", "lossy"),
        ("segment photo.png marks.png -o gone/out.png", "no folder"),
        ("segment photo.png marks.png -o ./photo.png", "overwrite the input"),
        ("segment photo.png marks.png -o out.png --overlay link.png", "overwrite the input"),
        ("segment photo.png marks.png -o small.png --mask small.png", "overwrite the input"),
        ("segment photo.png marks.png -o out.png --cutout out.png", "two outputs"),
        ("segment photo.png marks.png -o out.png --cutout out.jpg", "out.jpg"),
        ("segment photo.png marks.png -o out.png --mask small.png", "5×6"),
        ("segment photo.png marks.png -o out.png --method best", "invalid choice"),
        ("segment photo.png marks.png -o out.png --alpha 0.5", "no setting alpha"),
        ("segment photo.png marks.png -o out.png --method lgc --alpha 2", "alpha"),
        ("segment photo.png marks.png -o out.png --box 1,2,3", "TOP,LEFT,BOTTOM,RIGHT"),
        ("segment photo.png marks.png -o out.png --box 0,0,60,80", "name one"),
        ("segment photo.png marks.png -o out.png --box 2:30,30,10,10", "no pixel"),
        ("segment photo.png marks.png -o out.png --spacing 1,1,1", "spacing"),
        ("segment photo.png marks.png -o out.png --regions 0", "regions"),
        ("segment photo.png marks.png -o out.png --channel-axis 7", "--channel-axis"),
        ("segment photo.png marks.png -o out.png --background sky", "no label"),
        ("segment photo.png paint.png -o out.png --colors rde=1", "no colour"),
        ("batch gone . -o out", "gone: No such file"),
        ("batch . . -o .", "input folders"),
        ("batch . . -o out --workers 0", "from 1 up"),
        ("demo -o photo.png", "photo.png"),
    ],
)
def test_a_mistake_gives_one_line_and_writes_nothing(fastseg_command, scene, line, cause):
    Image.new("L", (6, 5)).save("small.png")
    Path("cut.png").write_bytes(Path("photo.png").read_bytes()[:500])
    os.link("marks.png", "link.png")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run = fastseg_command(line)
    (message,) = (text for text in run.err.splitlines() if "compiling" not in text)
    assert run.status != 0 and cause in message
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_name_cannot_break_the_line(fastseg_command):
    run = fastseg_command("segment -o out.png", "two\nlines\x1b.png", "marks.png")
    assert run.err == "fastseg: error: two\\nlines\\x1b.png: No such file or directory\n"


def test_demo(fastseg_command):
    assert fastseg_command("demo -o shown").status == 0
    labels = read_scribbles("shown/labels.png")
    assert [labels[point] for point in ((10, 10), (397, 250), (330, 250), (88, 300), (150, 290))] == [1, 1, 2, 2, 4]
    assert read_image("shown/overlay.png").shape == (*labels.shape, 3)
    assert fastseg_command("segment shown/photo.png shown/strokes.png -o again.png").status == 0
    np.testing.assert_array_equal(read_scribbles("again.png"), labels)


@pytest.mark.parametrize(
    ("arguments", "text"),
    [("--help", "examples:"), ("batch --help", "--resume"), ("--version", fastseg.__version__)],
)
def test_help_imports_nothing_heavy(arguments, text):
    command = [sys.executable, "-X", "importtime", "-m", "fastseg", *arguments.split()]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert text in run.stdout and "fastseg.cli" in run.stderr
    assert "numba" not in run.stderr and "numpy" not in run.stderr


@pytest.mark.skipif(os.environ.get("NUMBA_DISABLE_JIT") == "1", reason="nothing compiles")
def test_it_says_when_it_compiles(fastseg_command, scene, monkeypatch):
    import numba

    monkeypatch.setattr(fastseg, "segment", lambda image, marks, **options: numba.njit(lambda a: a)(marks))
    assert fastseg_command("segment photo.png marks.png -o out.png").err.count("compiling") == 1
    monkeypatch.setattr(fastseg, "segment", lambda image, marks, **options: marks)
    assert fastseg_command("segment photo.png marks.png -o out.png").err == ""
