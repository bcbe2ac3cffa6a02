import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import pytest
from distributed import Client
from pictures import GROUND, SPOT, iou, spots

import fastseg
from fastseg.alike import labelling, lazy, lens

IMAGE, SCRIBBLES, TRUE = spots(channels=3)


@pytest.fixture(scope="module")
def classifier():
    return fastseg.Classifier().fit(IMAGE, SCRIBBLES)


def test_it_agrees_with_classify_and_with_its_probabilities(classifier):
    labels, shares = classifier.predict(IMAGE), classifier.probabilities(IMAGE)
    assert np.array_equal(np.where(SCRIBBLES, SCRIBBLES, labels), fastseg.classify(IMAGE, SCRIBBLES))
    assert shares.dtype == np.float32
    assert np.allclose(shares.sum(axis=0), 1, atol=1e-5)
    assert np.array_equal(np.take(classifier.labels, shares.argmax(axis=0)), labels)


def test_planes_ascend_by_label_whatever_comes_first():
    shares = fastseg.Classifier().fit(IMAGE, np.array([0, 9, 4])[SCRIBBLES]).probabilities(IMAGE)
    assert iou(shares[0] > 0.5, TRUE) > 0.95


def test_other_images_are_judged_by_their_values_and_not_their_range(classifier):
    other, _, true = spots((70, 150), seed=1, channels=3, pitch=23, radius=5)
    assert iou(classifier.predict(other) == SPOT, true) > 0.95
    assert (classifier.predict(spots(channels=3, radius=-1)[0]) == GROUND).all()


def test_another_dtype_may_be_rescaled_or_only_cast(classifier):
    labels = classifier.predict(IMAGE)
    for same in (IMAGE / 255, IMAGE.astype(np.float32), IMAGE.astype(np.uint16), IMAGE * np.uint16(257)):
        assert np.mean(classifier.predict(same) == labels) > 0.999
        assert np.array_equal(classifier.predict(da.from_array(same, 50)).compute(), classifier.predict(same))
    with pytest.raises(ValueError, match="uint16 with values up to"):
        classifier.predict(IMAGE * np.uint16(16))


def test_each_of_several_images_may_teach_one_class():
    other = spots(seed=1, channels=3)[0] / 255
    marks = [SCRIBBLES * (SCRIBBLES == GROUND), (SCRIBBLES == SPOT) * np.uint16(300), 0 * SCRIBBLES]
    classifier = fastseg.Classifier().fit([IMAGE, other, IMAGE], marks, mask=[None, None, TRUE])
    assert classifier.labels == (GROUND, 300)
    assert iou(classifier.predict(IMAGE) == 300, TRUE) > 0.95


def test_other_channels_are_refused_by_name(classifier):
    for image, kind in ((IMAGE[..., 0], "1 channel,"), (IMAGE[..., :2], "2 channels"), (IMAGE[None], "a volume")):
        for given in (image, da.from_array(image)):
            with pytest.raises(ValueError, match=f"{kind}.* fitted on a 2D image with 3 channels"):
                classifier.predict(given)
    with pytest.raises(ValueError, match="image 1: it is a 2D image with 1 channel, but the first"):
        fastseg.Classifier().fit([IMAGE, IMAGE[..., 0]], [SCRIBBLES, SCRIBBLES])
    with pytest.raises(ValueError, match="list of 2"):
        fastseg.Classifier().fit([IMAGE], [SCRIBBLES, SCRIBBLES])
    with pytest.raises(ValueError, match="not fitted"):
        fastseg.Classifier().predict(IMAGE)


def test_channels_are_found_where_they_are():
    image, scribbles, _ = spots(channels=6)
    classifier = fastseg.Classifier().fit(image, scribbles)
    assert np.array_equal(classifier.predict(np.moveaxis(image, -1, 0)), classifier.predict(image))


def test_a_failed_fit_keeps_the_earlier_one():
    classifier = fastseg.Classifier().fit(IMAGE, SCRIBBLES)
    with pytest.raises(ValueError, match="no marks"):
        classifier.fit([], [])
    assert classifier.labels == (GROUND, SPOT)


def test_it_is_the_same_saved_pickled_and_on_threads(classifier, tmp_path):
    classifier.save(tmp_path / "spots.npz")
    with np.load(tmp_path / "spots.npz", allow_pickle=False) as archive:
        assert dict(archive)["fastseg_classifier_version"] == 1
    twins = [fastseg.Classifier.load(tmp_path / "spots.npz"), pickle.loads(pickle.dumps(classifier))] * 4
    with ThreadPoolExecutor(4) as pool:
        for shares in pool.map(lambda twin: twin.probabilities(IMAGE), twins):
            assert np.array_equal(shares, classifier.probabilities(IMAGE))


def test_any_name_will_do_but_an_images(classifier, tmp_path):
    classifier.save(tmp_path / "spots.model")
    assert fastseg.Classifier.load(tmp_path / "spots.model").labels == classifier.labels
    with pytest.raises(ValueError, match="cannot write"):
        classifier.save(tmp_path / "photo.PNG")


def test_a_file_of_version_1_keeps_its_meaning():
    classifier = fastseg.Classifier.load(Path(__file__).with_name("version-1.npz"))
    ramps = (np.tensordot([7, 3, 40], np.indices((40, 50, 3)), 1) % 200).astype(np.uint8)
    assert iou(classifier.predict(IMAGE) == SPOT, TRUE) > 0.95
    assert classifier.probabilities(ramps)[1].mean() == pytest.approx(0.23624, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"fastseg_classifier_version": 2}, "version 2 classifier.*upgrade"),
        ({"hidden": np.zeros((16, 3))}, "damaged.*hidden"),
        ({"output_bias": np.full(1, np.nan)}, "damaged.*output_bias"),
        ({"axes": 7}, "damaged"),
        ({"labels": np.array([None, None])}, "damaged"),
    ],
)
def test_a_wrong_file_is_refused(classifier, tmp_path, change, message):
    path = tmp_path / "spots.npz"
    classifier.save(path)
    np.savez(path, **dict(np.load(path)) | change)
    with pytest.raises(ValueError, match=message):
        fastseg.Classifier.load(path)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(ValueError, match="damaged"):
        fastseg.Classifier.load(path)


def noise_and_classifier(shape, spacing):
    """Every feature counts, and many pixels are in doubt."""
    rng = np.random.default_rng(0)
    image = rng.integers(0, 255, shape, np.uint8)
    scribbles = rng.integers(1, 4, shape) * (rng.random(shape) < 200 / image.size)
    return image, scribbles, fastseg.Classifier().fit(image, scribbles, spacing=spacing)


SHAPES = [((333, 421), None), ((300, 401), (1, 3)), ((99, 101, 103), None), ((41, 150, 99), (5, 1, 1))]


@pytest.mark.parametrize(("shape", "spacing"), SHAPES)
def test_tiles_leave_no_seam(monkeypatch, shape, spacing):
    monkeypatch.setattr(labelling, "_STRIP_VALUES", {2: 2**40, 3: 2**40})
    image, _, classifier = noise_and_classifier(shape, spacing)
    whole = classifier.probabilities(image)
    monkeypatch.setattr(labelling, "_STRIP_VALUES", {2: 2**16, 3: 2**19})
    monkeypatch.setattr(lens, "_TILE_BYTES", 1)
    assert np.array_equal(classifier.probabilities(image), whole)


def test_it_learns_from_marks_in_any_tile(monkeypatch):
    monkeypatch.setattr(lens, "_TILE_BYTES", 1)
    image, scribbles, true = spots((320, 320))
    scribbles = np.where(scribbles == SPOT, SPOT, np.roll(scribbles, 224, (0, 1)))
    assert iou(fastseg.classify(image, scribbles) == SPOT, true) > 0.95


@pytest.mark.parametrize(("shape", "spacing"), SHAPES[::3])
def test_a_dask_array_gives_the_same_lazily(monkeypatch, shape, spacing):
    monkeypatch.setattr(lazy, "_BLOCK_BYTES", 1)
    image, _, classifier = noise_and_classifier(shape, spacing)
    mask = image > 9
    with dask.config.set(scheduler=lambda *_, **__: pytest.fail("it computed")):
        labels = classifier.predict(da.from_array(image, 70), mask=mask)
        shares = classifier.probabilities(da.from_array(image, 70))
    assert labels.npartitions > 4
    assert np.array_equal(labels.compute(), classifier.predict(image, mask=mask))
    assert np.array_equal(shares.compute(), classifier.probabilities(image))


def test_it_runs_on_a_cluster(classifier, monkeypatch):
    monkeypatch.setattr(lazy, "_BLOCK_BYTES", 1)
    with Client(n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"):
        for image in (da.from_array(IMAGE, 40), (da.from_array(IMAGE, 40) + 0).persist()):
            assert np.array_equal(classifier.predict(image).compute(), classifier.predict(IMAGE))
