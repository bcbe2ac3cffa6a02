import io
from dataclasses import dataclass

import edits
import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from PIL import Image

import fastseg
from fastseg.weights import Weights

IMAGE, SCRIBBLES = scenes.photo()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "séance 1.npz"


@pytest.mark.parametrize(
    "options",
    [
        {"method": fastseg.Fused(frame=0.5, weights=Weights(cut=2)), "local": False, "spacing": (2, 1)},
        {"method": fastseg.ATP(2, np.ones((4, 4))), "history_steps": 0, "mask": ~np.tri(100, 150, -60, dtype=bool)},
        {"method": "lgc", "regions": np.int64(40), "background": 0},
        {"regions": np.arange(15000).reshape(100, 150) // 10, "prior": {3: np.eye(4), 2: np.eye(3) > 2}},
        {"regions": "pixels", "names": {2: '猫 "<b>"\n\0', 9: "array"}},
    ],
)
def test_a_loaded_canvas_goes_on_as_the_saved_one(path, options):
    image = IMAGE[::4, ::4]
    canvas = fastseg.Canvas(image, SCRIBBLES[::4, 2::4].astype(">i4"), **options)
    canvas.stroke([(10, 5), (90, 5)], 1)
    canvas.save(path)
    loaded = fastseg.Canvas.load(path, image)
    assert (loaded.scene.method, loaded.names, loaded.labels.dtype) == (canvas.scene.method, canvas.names, ">i4")
    for own in (canvas, loaded):
        own.stroke([(50, 30), (60, 60)], 3)
        own.resolve()
    edits.Seen.of(loaded).assert_is(edits.Seen.of(canvas))
    assert loaded.can_undo == canvas.can_undo


def test_the_saved_picture_shows_under_another_method(path):
    canvas = fastseg.Canvas(IMAGE, SCRIBBLES, method="lgc")
    canvas.save(path)
    for loaded in (
        fastseg.Canvas.load(path, IMAGE, method="fused"),
        fastseg.Canvas.load(path, fastseg.Segmenter(IMAGE)),
    ):
        assert_array_equal(loaded.labels, canvas.labels)
        loaded.resolve()
        assert_array_equal(loaded.labels, fastseg.segment(IMAGE, SCRIBBLES))


def test_a_method_of_your_own_is_asked_for(path):
    @dataclass(frozen=True)
    class Mine(fastseg.LGC):
        pass

    fastseg.Canvas(IMAGE, SCRIBBLES, method=Mine()).save(path)
    with pytest.raises(ValueError, match=r"Mine: pass that as method"):
        fastseg.Canvas.load(path, IMAGE)
    assert fastseg.Canvas.load(path, IMAGE, method=Mine()).labels.all()


def test_the_same_picture_is_accepted_and_another_refused(path):
    fastseg.Canvas(IMAGE, SCRIBBLES).save(path)
    Image.fromarray(IMAGE).save(jpeg := io.BytesIO(), "JPEG", quality=98, subsampling=0)
    for same in (
        IMAGE / 255,
        np.moveaxis(IMAGE, -1, 0),
        np.dstack((IMAGE, np.full_like(SCRIBBLES, 255))),
        np.array(Image.open(jpeg)),
    ):
        assert fastseg.Canvas.load(path, same).labels.all()
    spotted = IMAGE.copy()
    spotted[200:206, 300:306] ^= 128
    for other in (IMAGE[::-1], np.roll(IMAGE, 1, axis=1), IMAGE[1:], IMAGE[..., 0], spotted):
        with pytest.raises(ValueError, match=r"séance 1.npz.*another image"):
            fastseg.Canvas.load(path, other)


def test_format_1_is_solved_afresh(path):
    np.savez_compressed(
        path,
        fastseg_session_version=1,
        scribbles=SCRIBBLES,
        boxes=np.array([[4, 60, 310, 335, 430]]),
        labels=np.array([1, 4]),
        names=np.array(["Background", "spoon ✓"]),
        background=np.array([1]),
    )
    canvas, boxes = fastseg.Canvas.load(path, IMAGE), {4: (60, 310, 335, 430)}
    assert (canvas.boxes, canvas.names) == (boxes, {1: "Background", 4: "spoon ✓"})
    assert_array_equal(canvas.labels, fastseg.segment(IMAGE, SCRIBBLES, boxes=boxes, background=1))
    with pytest.raises(ValueError, match=r"séance 1.npz.*another image.*\(400, 600\)"):
        fastseg.Canvas.load(path, IMAGE[1:])
