import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
from distributed import LocalCluster
from PIL import Image

import fastseg

TRUE = (np.indices((48, 64)) % 16 > 8).all(axis=0)
MARKS = np.zeros(TRUE.shape, np.uint8)
MARKS[12, :32] = TRUE[12, :32] + 1
MARKS[44, 44] = 1  # against its looks


def image_of(seed):
    noise = np.random.default_rng(seed).integers(40, size=(48, 64, 3))
    return (np.roll(TRUE, seed, 1)[..., None] * 150 + noise).astype(np.uint8)


def labels_of(stem, folder="out"):
    return fastseg.read_scribbles(f"{folder}/{stem}.png")


@pytest.fixture
def run(fastseg_command):
    os.mkdir("images"), os.mkdir("strokes")
    for seed, stem in enumerate("abc"):
        Image.fromarray(image_of(seed)).save(f"images/{stem}.png")
    fastseg.write_labels("strokes/a.png", MARKS)
    return fastseg_command


def assert_labelled(folder="out"):
    classifier = fastseg.Classifier().fit(image_of(0), MARKS)
    assert np.array_equal(labels_of("a", folder), fastseg.classify(image_of(0), MARKS))
    assert np.array_equal(labels_of("c", folder), classifier.predict(image_of(2)))
    assert np.mean((labels_of("c", folder) == 2) == np.roll(TRUE, 2, 1)) > 0.97


def test_it_learns_from_some_and_labels_all(run):
    done = run("classify images strokes -o out --overlay --coco --save spots.npz")
    assert done.status == 0 and "3/3" in done.err and "fitted on 1 image" in done.out and "3 classified" in done.out
    assert_labelled()
    assert len(os.listdir("out/overlay")) == len(os.listdir("out/coco")) == 3
    assert run("classify images --classifier spots.npz -o again").status == 0
    assert np.array_equal(labels_of("b", "again"), labels_of("b"))


def test_it_runs_on_a_cluster(run):
    with LocalCluster(n_workers=1, dashboard_address=None, host="127.0.0.1") as cluster:
        assert run("classify images strokes -o out --scheduler", cluster.scheduler_address).status == 0
    assert_labelled()


def test_an_image_of_another_kind_fails_alone_and_by_name(run):
    Image.fromarray(image_of(1)[..., 0]).save("images/b.png")
    done = run("classify images strokes -o out")
    assert done.status == 1 and "b.png: image is a 2D image with 1 channel" in done.err
    assert_labelled()


def test_new_scribbles_outdate_every_result(run):
    run("classify images strokes -o out")
    os.remove("out/b.png")
    assert "1 classified, 2 skipped" in run("classify images strokes -o out --resume").out
    fastseg.write_labels("strokes/b.png", np.roll(MARKS, 1, 1))
    assert "3 classified, 0 skipped" in run("classify images strokes -o out --resume").out


def test_exact_colours_that_share_a_hue_mean_the_same_in_every_file(run):
    colours = np.array([(0, 0, 0), (255, 0, 0), (192, 128, 128)], np.uint8)
    marks = np.zeros(TRUE.shape, np.uint8)
    marks[1:7, 2:40], marks[10:15, 10:15] = 1, 2
    Image.fromarray(colours[marks]).save("strokes/a.png")
    Image.fromarray(colours[np.roll(marks * (marks == 2), 1, 1)]).save("strokes/b.png")
    assert run("classify images strokes -o out").status == 0
    assert labels_of("a")[12, 12] == labels_of("b")[12, 13] == labels_of("c")[28, 30] != labels_of("c")[0, 0]


def test_volumes_take_their_spacing_from_their_files(fastseg_command):
    os.mkdir("images"), os.mkdir("strokes")
    volume, marks = np.stack([image_of(0)[..., 0]] * 6), np.stack([MARKS, *[0 * MARKS] * 5])
    for path, values in (("images/a", volume), ("images/b", volume), ("strokes/a", marks)):
        nibabel.save(nibabel.Nifti1Image(values, np.diag([4, 1, 1, 1])), f"{path}.nii.gz")
    assert fastseg_command("classify images strokes -o out").status == 0
    expected = fastseg.Classifier().fit(volume, marks, spacing=(4, 1, 1)).predict(volume)
    assert np.array_equal(np.asarray(nibabel.load("out/b.nii.gz").dataobj), expected)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("images -o out", "either a folder of scribbles"),
        ("images strokes -o strokes", "one of the input folders"),
        ("images strokes -o out --save images/a.png", "a.png"),
        ("images --classifier strokes/a.png -o out", "not from Classifier.save"),
    ],
)
def test_mistakes_are_named_before_any_work(run, line, message):
    done = run(f"classify {line}")
    assert done.status == 1 and message in done.err
    assert not list(Path("out").glob("*"))


def test_nothing_is_labelled_without_all_the_scribbles(run):
    Path("strokes/b.png").write_text("cut short")
    assert "b.png" in run("classify images strokes -o out").err
    for path in Path("strokes").iterdir():
        path.unlink()
    assert "holds no scribbles" in run("classify images strokes -o out").err
    assert not os.listdir("out")
