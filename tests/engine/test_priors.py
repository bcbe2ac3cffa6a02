import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from scipy import ndimage

import fastseg

IMAGE, SCRIBBLES, TRUTH = scenes.two_discs()
OBJECTS = TRUTH * (TRUTH > 1)


def rough(mask, step=6):
    """Moved, blurred and small."""
    return ndimage.uniform_filter(np.roll(mask, 4, axis=-1) * 1.0, step).clip(0, 1)[
        (slice(step // 2, None, step),) * mask.ndim
    ]


@pytest.mark.parametrize("method", scenes.PHOTO_METHODS)
@pytest.mark.parametrize(
    "prior",
    [
        {2: rough(TRUTH == 2), 3: rough(TRUTH == 3, 4)},
        {2: rough(TRUTH == 2) > 0.5, 3: rough(TRUTH == 3).repeat(9, 0).repeat(11, 1)},
        np.roll(OBJECTS, 4, axis=0)[::5, ::5],
    ],
)
def test_a_prior_is_snapped_to_the_edges(method, prior):
    labels = fastseg.segment(IMAGE, prior=prior, method=method)
    assert labels.dtype == np.uint8
    assert min(scenes.iou(labels == label, label == TRUTH) for label in (2, 3)) > 0.96
    assert set(np.unique(labels)) == {0, 2, 3}


@pytest.mark.parametrize(
    "options", [{}, {"mask": np.tri(*TRUTH.shape, 90) > 0}, {"regions": "pixels"}, {"method": "lgc"}]
)
def test_a_prior_gives_the_same_before_and_after_preparing(options):
    prior = {2: rough(TRUTH == 2)}
    prepared = fastseg.Segmenter(IMAGE, **options)
    assert_array_equal(fastseg.segment(IMAGE, prior=prior, **options), prepared.segment(prior=prior))


@pytest.mark.parametrize("step", [1, 7])
def test_a_small_object_in_a_large_image_is_snapped_as_finely_as_in_a_small_one(step):
    truth = np.zeros((2100, 2800), bool)
    truth[1500:1540, 300:306] = truth[1517:1523, 283:323] = True
    image = scenes.paint(truth, [70, 150])
    prior = {5: ndimage.maximum_filter(np.roll(truth, 2, axis=1), 3)[step // 2 :: step, step // 2 :: step]}
    segmenter = fastseg.Segmenter(image)
    labels, scores = segmenter.segment(prior=prior), segmenter.scores(prior=prior)
    assert scenes.iou(labels == 5, truth) > 0.9
    assert_array_equal(5 * scores.argmax(axis=0), labels)
    assert_array_equal(fastseg.Canvas(segmenter, prior=prior).labels, labels)


def test_a_mask_that_leaves_out_all_of_a_prior_leaves_nothing():
    mask = np.zeros(TRUTH.shape, bool)
    mask[-5:, -5:] = True
    assert not fastseg.segment(IMAGE, prior={2: TRUTH == 2}, mask=mask).any()


def test_a_volume():
    ball = scenes.disc((30, 60, 64), (15, 28, 30), 13)
    labels = fastseg.segment(scenes.paint(ball, [60, 160], noise=15), prior={4: rough(ball, 3)})
    assert scenes.iou(labels == 4, ball) > 0.95


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("background", [None, 1])
def test_one_click_removes_a_false_blob_that_looks_like_the_object(seed, background):
    image, prior = scenes.paint(TRUTH > 1, [(60, 90, 60), (220, 60, 40)], 2 * seed, seed), {2: rough(TRUTH > 1)}
    canvas = fastseg.Canvas(image, prior=prior, background=background)
    assert scenes.iou(canvas.labels == 2, TRUTH > 1) > 0.97
    canvas.stroke([(70 + seed, 145 - seed)], 1, radius=2)
    for labels in (canvas.labels, fastseg.segment(image, canvas.scribbles, prior=prior, background=background)):
        assert (labels == np.where(TRUTH == 2, 2, 1)).mean() > 0.995


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"prior": TRUTH}, [1, 2, 3]),
        ({"prior": TRUTH, "background": 1}, [1, 2, 3]),
        ({"prior": OBJECTS, "background": 1}, [0, 2, 3]),
        ({"prior": TRUTH == 2}, [0, 1, 0]),
        ({"prior": (TRUTH == 2) * 0.8}, [0, 1, 0]),
        ({"prior": np.zeros((3, 3), int)}, [0, 0, 0]),
        ({"prior": {1: TRUTH != 2, 2: TRUTH == 2}}, [1, 2, 1]),
        ({"prior": {2: TRUTH == 2}, "scribbles": SCRIBBLES}, [1, 2, 3]),
        ({"prior": {2: TRUTH == 2}, "scribbles": SCRIBBLES * (SCRIBBLES == 3), "background": 1}, [0, 2, 3]),
        ({"prior": {2: TRUTH == 2}, "boxes": {300: (38, 113, 102, 177)}}, [0, 2, 300]),
        ({"prior": {2: TRUTH > 1}, "boxes": {2: (30, 10, 120, 100)}}, [0, 2, 0]),
    ],
)
def test_who_gets_the_rest(given, expected):
    assert (fastseg.segment(IMAGE, **given) == np.take(expected, TRUTH - 1)).mean() > 0.99


def test_many_small_objects_keep_their_labels():
    image, _, truth = scenes.cells(across=20, radii=(3, 9))
    labels = fastseg.segment(image, prior=np.roll(truth, 1, axis=0))
    scores = [scenes.iou(labels == label, truth == label) for label in range(2, 402)]
    assert np.mean(scores) > 0.9 and min(scores) > 0.3


def test_a_mask_is_followed_through_a_video():
    mask = scenes.disc((150, 300), (75, 50), 30)
    for frame in range(1, 25):
        disc = scenes.disc(mask.shape, (75 + frame % 3, 50 + 6 * frame), 30)
        mask = fastseg.segment(scenes.paint(disc, [(60, 90, 60), (220, 60, 40)], seed=frame), prior=mask)
    assert mask.dtype == bool and scenes.iou(mask, disc) > 0.98


def test_renaming_changes_nothing_and_a_canvas_keeps_its_own_copy():
    image, prior = scenes.photo()[0], np.array([[0, 2, 2, 0], [0, 3, 3, 0], [0, 0, 3, 0]])
    renamed = np.array([0, 0, 70_000, 4])
    canvas = fastseg.Canvas(image, prior=prior)
    assert_array_equal(fastseg.Canvas(image, prior=renamed[prior]).labels, renamed[canvas.labels])
    prior[:] = 0
    assert canvas.prior.max() == 3


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ({2: np.full((4, 4), 255)}, r"prior\[2\] must be bool or from 0 to 1.*255"),
        ({2: np.full((4, 4), np.nan)}, r"prior\[2\] must be bool or from 0 to 1.*nan"),
        ({0: np.ones((4, 4))}, "a label in prior"),
        ({300: np.ones((4, 4))}, "300, which scribbles of dtype uint8 cannot hold"),
        (np.full((4, 4), -3.0), "logits"),
        (np.full((4, 4), 2.5), "whole numbers"),
        (np.ones((2, 150, 200)), "give a dict"),
        (np.ones((0, 4)), "has shape"),
        (np.ones((200, 150)), "transpose"),
        (np.arange(1, 90_001).reshape(300, 300), "cannot hold"),
    ],
)
def test_a_bad_prior_is_refused(prior, message):
    with pytest.raises(ValueError, match=message):
        fastseg.segment(IMAGE, SCRIBBLES, prior=prior)
