"""The seven promises, on photos."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from PIL import Image

import fastseg
from fastseg.compiling import threads
from fastseg.regions.levels import to_levels

every_method = pytest.mark.parametrize("method", scenes.PHOTO_METHODS)


@every_method
@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "i4", "i8", "f4"])
def test_labels_and_dtype_are_kept(method, dtype):
    image, scribbles, truth = scenes.two_discs()
    names = np.array([0, 200, 7, 31], dtype)
    labels = fastseg.segment(image, names[scribbles], method=method)
    assert labels.dtype == names.dtype
    assert (labels == names[truth]).mean() > 0.98


def test_extreme_label_values():
    image, scribbles, _ = scenes.two_discs()
    names, segmenter = np.array([0, 2**64 - 1, 2**40, 2**63], np.uint64), fastseg.Segmenter(image)
    assert_array_equal(segmenter.segment(names[scribbles]), names[segmenter.segment(scribbles)])
    assert_array_equal(segmenter.scores(names[scribbles]), segmenter.scores(scribbles)[[1, 2, 0]])
    assert_array_equal(segmenter.segment(scribbles == 2), segmenter.segment(scribbles * (scribbles == 2)) == 2)


@every_method
def test_two_labels_in_one_region_split_it(method):
    scribbles = np.zeros((40, 60), np.uint8)
    scribbles[20, 10], scribbles[20, 49] = 1, 2
    labels = fastseg.segment(np.zeros((40, 60)), scribbles, method=method, regions=np.zeros((40, 60), int))
    assert_array_equal(labels, np.broadcast_to(1 + (np.arange(60) >= 30), (40, 60)))


@every_method
def test_a_correction_inside_one_superpixel_takes_the_area_around_it(method):
    image, scribbles, _ = scenes.two_discs()
    segmenter = fastseg.Segmenter(image, method=method, regions=150)
    scribbles[15, 100] = 2
    labels = segmenter.segment(scribbles)
    assert labels[15, 100] == 2
    assert 4 < (labels[:30] == 2).sum() < 600


@every_method
def test_marked_objects_stand_against_zero(method):
    image, scribbles, truth = scenes.two_discs()
    one = fastseg.segment(image, scribbles * (scribbles == 3), method=method)
    assert set(np.unique(one)) == {0, 3}
    assert scenes.iou(one == 3, truth == 3) > 0.9
    for background in (0, 1):
        both = fastseg.segment(image, scribbles * (scribbles > 1), method=method, background=background)
        assert (both == truth * (truth > 1)).mean() > 0.97


@every_method
def test_results_ignore_earlier_calls_threads_and_pickling(method, monkeypatch):
    image, scribbles = scenes.photo()
    for array in (image := image.copy(), scribbles):
        array.flags.writeable = False
    expected, segmenter = (fastseg.segment(image, scribbles, method=method), fastseg.Segmenter(image, method=method))
    segmenter.segment(scribbles[::-1])
    with ThreadPoolExecutor(4) as pool:
        for labels in pool.map(segmenter.segment, [scribbles] * 8):
            assert_array_equal(labels, expected)
    assert_array_equal(pickle.loads(pickle.dumps(segmenter)).segment(scribbles), expected)
    monkeypatch.setattr(threads, "PIXELS_PER_THREAD", 100)
    monkeypatch.setattr(threads, "LEAST_SHARED", 100)
    monkeypatch.setattr(threads, "thread_limit", lambda: 5)
    assert_array_equal(fastseg.segment(image, scribbles, method=method), expected)


@every_method
def test_a_segmenter_is_immutable_and_owns_its_data(method):
    image, scribbles, _ = scenes.two_discs()
    mask, regions = (scenes.disc(scribbles.shape, (75, 100), 95), np.arange(scribbles.size).reshape(150, 200) // 5)
    segmenter = fastseg.Segmenter(image, method=method, mask=mask, regions=regions)
    expected = segmenter.segment(scribbles)
    image[:], mask[:], regions[:] = 0, False, 0
    assert_array_equal(segmenter.segment(scribbles), expected)
    with pytest.raises(ValueError, match="read-only"):
        segmenter.regions[0, 0] = 1
    with pytest.raises(AttributeError):
        segmenter.regions = None


def opaque(image):
    return np.dstack((image, np.full(image.shape[:2], 255, np.uint8)))


def nearly_opaque(image, alpha, where):
    image = opaque(image)
    image[(*where, -1)] = alpha
    return image


FORMS = {
    "float": lambda image: image / 255,
    "tiny gain": lambda image: image * 1e-30,
    "huge gain": lambda image: image * 1e300,
    "float32": lambda image: image * np.float32(0.37),
    "half": lambda image: image.astype(np.float16),
    "12 bits": lambda image: image.astype(np.uint16) * 16,
    "big-endian": lambda image: (image.astype(np.uint16) * 257).astype(">u2"),
    "signed": lambda image: image.astype(np.int16) * 8 - 1024,
    "int64": lambda image: image.astype(np.int64) * 2**40,
    "Fortran": np.asfortranarray,
    "negative strides": lambda image: image[::-1, ::-1].copy()[::-1, ::-1],
    "channels first": lambda image: np.moveaxis(image, -1, 0),
    "opaque alpha": opaque,
    "a few pixels of alpha 254": lambda image: nearly_opaque(image, 254, np.s_[5:7, 5:8]),
    "a clear corner": lambda image: nearly_opaque(image, 0, np.s_[:9, :9]),
    "half at alpha 254": lambda image: nearly_opaque(image, 254, np.s_[:200, :]),
    "Pillow": Image.fromarray,
}


@every_method
@pytest.mark.parametrize("form", FORMS)
def test_the_same_picture_in_any_form(method, form):
    image, scribbles = scenes.photo()
    labels = fastseg.segment(FORMS[form](image), scribbles, method=method)
    assert (labels == fastseg.segment(image, scribbles, method=method)).mean() >= 0.995


@every_method
def test_grey_in_any_form(method, tmp_path):
    image, scribbles = scenes.photo()
    grey = image[..., 1]
    np.save(tmp_path / "grey.npy", grey)
    expected = fastseg.segment(grey, scribbles, method=method)
    for form in (np.dstack([grey] * 3), opaque(grey), grey[..., None], np.load(tmp_path / "grey.npy", "r")):
        assert (fastseg.segment(form, scribbles, method=method) == expected).mean() >= 0.995
    assert_array_equal(fastseg.segment(grey[None], scribbles[None], method=method)[0], expected)
    binary = grey > 100
    assert_array_equal(*(fastseg.segment(form, scribbles, method=method) for form in (binary, binary * 9.0)))


def test_palette_images_are_read_by_their_colours():
    image, scribbles = scenes.photo()
    palette = Image.fromarray(image).quantize(64)
    assert_array_equal(fastseg.segment(palette, scribbles), fastseg.segment(palette.convert("RGB"), scribbles))


def test_hot_pixels_change_next_to_nothing():
    image, scribbles = scenes.photo()
    clean = image[..., 0].astype(np.uint16) * 16
    hot = clean.copy()
    hot[[0, 100, 250, 399], [0, 400, 90, 599]] = 65535
    assert (
        np.abs(to_levels(hot[None, ..., None], None) - to_levels(clean[None, ..., None], None).astype(int)).max() < 9000
    )
    assert (fastseg.segment(hot, scribbles) != fastseg.segment(clean, scribbles)).mean() < 0.005


@pytest.mark.parametrize("spots", [[(50, 0), (50, 599)], [(50, 599), (51, 0)], [(50, 599), (52, 0)]])
def test_hot_pixels_at_the_ends_of_rows_are_no_pair(spots):
    image, scribbles = scenes.photo()
    clean = image[..., 0].astype(np.uint16) * 16
    hot = clean.copy()
    hot[tuple(np.transpose(spots))] = 65535
    assert (fastseg.segment(hot, scribbles) != fastseg.segment(clean, scribbles)).mean() < 0.005


IMAGE, MARKS = np.zeros((6, 8, 3)), np.eye(6, 8, dtype=int)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"image": np.zeros((0, 8))}, ValueError, "image is empty"),
        ({"image": np.zeros(8), "scribbles": np.ones(8)}, ValueError, r"image must have 2 or 3 axes.*\(8,\)"),
        ({"image": IMAGE + np.nan}, ValueError, "image holds NaN"),
        ({"image": np.where(MARKS, 0, np.inf)}, ValueError, "image holds NaN or infinity"),
        ({"image": IMAGE + 0j}, TypeError, "image.*complex"),
        ({"image": "photo.jpg"}, TypeError, "image.*str"),
        ({"image": [[1, 2], [3]]}, ValueError, "image must be a rectangular"),
        ({"image": np.zeros((6, 8, 300))}, ValueError, "300 channels, past the limit"),
        ({"image": np.broadcast_to(0, (2**16, 2**16))}, ValueError, "pixels, past the limit"),
        ({"scribbles": MARKS.T}, ValueError, r"scribbles has shape \(8, 6\).*\(6, 8\)"),
        ({"scribbles": MARKS * 0}, ValueError, "scribbles hold no marks"),
        ({"scribbles": None}, ValueError, "scribbles hold no marks"),
        ({"scribbles": -MARKS.astype(np.int8)}, ValueError, "negative label -1"),
        ({"scribbles": MARKS * -2.0}, ValueError, "negative label -2"),
        ({"scribbles": MARKS / 2}, ValueError, "scribbles must hold whole numbers.*0.5"),
        ({"scribbles": MARKS * np.nan}, ValueError, "scribbles.*nan"),
        ({"mask": MARKS == 0}, ValueError, "no marks inside the mask"),
        ({"mask": MARKS[1:]}, ValueError, "mask has shape"),
        ({"method": "grabcut"}, ValueError, "method.*grabcut"),
        ({"method": fastseg.ATP}, TypeError, "method"),
        ({"regions": 0}, ValueError, "regions"),
        ({"regions": "voxels"}, ValueError, "regions.*voxels"),
        ({"regions": MARKS[1:]}, ValueError, "regions has shape"),
        ({"background": -1}, ValueError, "background.*-1"),
        ({"background": "sky"}, TypeError, "background.*sky"),
        ({"channel_axis": 3}, ValueError, "channel_axis is 3"),
        ({"channel_axis": "last"}, TypeError, "channel_axis.*last"),
        ({"spacing": (1, 1, 1)}, ValueError, "spacing must be 2"),
        ({"spacing": (1, 0)}, ValueError, "spacing must be 2 positive"),
        ({"boxes": (0, 0, 3, 3)}, TypeError, "boxes must be a dict"),
        ({"boxes": {0: (0, 0, 3, 3)}}, ValueError, "label in boxes"),
        ({"boxes": {2: (0, 0, 3)}}, ValueError, r"boxes\[2\] must be 4 numbers"),
        ({"boxes": {2: (3, 3, 1, 5)}}, ValueError, "holds no pixel"),
        ({"boxes": {2: (9, 9, 12, 12)}}, ValueError, "holds no pixel"),
        ({"boxes": {300: (0, 0, 3, 3)}, "scribbles": MARKS.astype("u1")}, ValueError, "300.*uint8"),
    ],
)
def test_bad_input_names_its_cause(changes, error, message):
    with pytest.raises(error, match=message):
        fastseg.segment(**{"image": IMAGE, "scribbles": MARKS, **changes})


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        (fastseg.ATP, "steepness", 0),
        (fastseg.LGC, "alpha", 1),
        (fastseg.LGC, "kernel_width", np.nan),
        (fastseg.Fused, "frame", -1),
    ],
)
def test_bad_settings(method, name, value):
    with pytest.raises(ValueError, match=name):
        method(**{name: value})


def test_limits_on_labels_regions_and_scores():
    many = np.arange(1, 1 + 300 * 300).reshape(300, 300)
    segmenter = fastseg.Segmenter(many)
    with pytest.raises(ValueError, match="90,000 labels, past the limit"):
        segmenter.segment(many)
    with pytest.raises(ValueError, match="scores would hold 30,000 planes"):
        segmenter.scores(many * (many <= 30_000))
    with pytest.raises(ValueError, match="regions would number"):
        fastseg.Segmenter(np.broadcast_to(0, (2**14, 2**14)), regions="pixels")


def test_a_deep_photo_is_refused_as_scribbles_but_many_labels_are_not():
    rng, image = np.random.default_rng(0), np.zeros((520, 520), np.uint8)
    with pytest.raises(ValueError, match="is it a photo"):
        fastseg.segment(image, rng.integers(0, 4096, image.shape, np.uint16))
    blocks = np.arange(1, 1 + 130**2, dtype=np.uint16).reshape(130, 130).repeat(4, 0).repeat(4, 1)
    for marks in (blocks, blocks * (rng.random(image.shape) < 0.3), rng.integers(1, 9, image.shape, np.uint16)):
        assert_array_equal(fastseg.segment(image, marks)[marks > 0], marks[marks > 0])
