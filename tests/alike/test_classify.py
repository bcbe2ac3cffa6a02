import numpy as np
import pytest
from pictures import GROUND, SPOT, iou, lines, spots
from scipy import ndimage

import fastseg


@pytest.mark.parametrize("channels", [None, 1, 2, 3, 4, 7, 40])
def test_every_spot_is_found_from_two(channels):
    image, scribbles, true = spots(channels=channels)
    assert iou(fastseg.classify(image, scribbles) == SPOT, true) > 0.95


def test_one_telling_channel_among_many_is_kept():
    image, scribbles, true = spots()
    others = ndimage.gaussian_filter(np.random.default_rng(0).random((*true.shape, 39)), (1, 1, 0))
    assert iou(fastseg.classify(np.dstack((others, image)), scribbles) == SPOT, true) > 0.8


@pytest.mark.parametrize("spacing", [None, (3, 1, 1), (1, 1, 3), (1, 40, 1), (2, 2, 1)])
def test_every_ball_of_a_volume_is_found(spacing):
    image, scribbles, true = spots((32, 48, 64))
    assert iou(fastseg.classify(image, scribbles, spacing=spacing) == SPOT, true) > 0.85


@pytest.mark.parametrize(("contrast", "noise"), [(0.4, 0), (-0.3, 0.02), (0.2, 0.03)])
def test_lines_of_one_pixel_survive(contrast, noise):
    image, scribbles, true = lines(contrast, noise)
    assert iou(fastseg.classify(image, scribbles) == SPOT, true) > 0.9


def test_marks_in_the_middle_of_things_find_their_rims():
    image, _, true = spots((192, 192), pitch=48, radius=18)
    scribbles = np.zeros(true.shape, np.uint8)
    scribbles[21:27, 21:27] = SPOT
    scribbles[24, 43:54] = scribbles[48, :90] = GROUND
    assert iou(fastseg.classify(image, scribbles) == SPOT, true) > 0.95


def test_textures_of_one_mean_are_told_apart():
    rng = np.random.default_rng(0)
    true = np.indices((192, 192))[1] // 48 % 2 == 1
    fine, coarse = rng.normal(size=true.shape), ndimage.gaussian_filter(rng.normal(size=true.shape), 2)
    scribbles = np.zeros(true.shape, np.uint8)
    scribbles[20:170, 24], scribbles[20:170, 72] = GROUND, SPOT
    labels = fastseg.classify(np.where(true, fine, coarse / coarse.std()), scribbles)
    assert iou(labels == SPOT, true) > 0.85


@pytest.mark.parametrize("ground", [1, 30, 100_000])
def test_one_marked_pixel_holds_against_any_number(ground):
    image, _, true = spots((400, 400))
    scribbles = np.zeros(true.shape, np.uint8)
    scribbles.flat[np.flatnonzero(~true)[:ground]] = GROUND
    scribbles[8, 8] = SPOT
    labels = fastseg.classify(image, scribbles)
    assert (labels[8::16, 8::16] == SPOT).all()
    assert iou(labels == SPOT, true) > 0.6


def test_a_rare_class_on_a_flat_ground_is_found():
    image = np.full((600, 600, 3), 200, np.uint8)
    image[50::100, 50::100] = (200, 0, 200)
    scribbles = np.zeros((600, 600), np.uint8)
    scribbles[5, :], scribbles[50, 50] = GROUND, SPOT
    assert np.array_equal(fastseg.classify(image, scribbles) == SPOT, image[..., 1] == 0)


@pytest.mark.parametrize("count", [5, 40, 256])
def test_many_classes(count):
    side = int(np.ceil(np.sqrt(count)))
    true = np.kron(np.arange(side * side).reshape(side, side) % count + 1, np.ones((12, 12), int))
    colours = np.random.default_rng(0).permutation(np.indices((7, 7, 7)).reshape(3, -1).T * 40)
    scribbles = true * (np.indices(true.shape)[0] % 12 == 6)
    assert np.mean(fastseg.classify(colours[true].astype(np.uint8), scribbles) == true) > 0.9


@pytest.mark.parametrize("options", [{}, {"background": 0}, {"background": GROUND}])
def test_one_class_leaves_the_rest_at_0(options):
    image, scribbles, true = spots()
    labels = fastseg.classify(image, scribbles * (scribbles == SPOT), **options)
    assert set(np.unique(labels)) == {0, SPOT}
    assert iou(labels == SPOT, true) > 0.8


@pytest.mark.parametrize("shape", [(32, 48), (16, 32, 48)])
def test_the_background_alone_takes_all(shape):
    image, scribbles, _ = spots(shape)
    assert (fastseg.classify(image, scribbles * (scribbles == GROUND), background=GROUND) == GROUND).all()


@pytest.mark.parametrize(
    ("dtype", "values"),
    [("u1", (255, 3)), ("i2", (9, 7)), (">u4", (2**32 - 1, 1)), ("u8", (2**64 - 1, 2**63)), ("f4", (5, 2**24))],
)
def test_labels_keep_their_values_and_dtype_and_change_nothing(dtype, values):
    image, scribbles, _ = spots()
    table = np.array([0, *values], dtype)
    labels = fastseg.classify(image, table[scribbles])
    assert labels.dtype == table.dtype
    assert np.array_equal(labels, table[fastseg.classify(image, scribbles)])


@pytest.mark.parametrize("seed", range(12))
def test_any_small_input_keeps_its_marks_and_repeats(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.choice([1, 2, 5, 17, 33], rng.integers(2, 4)))
    image = rng.integers(0, rng.choice([1, 2, 255]), (*shape, rng.integers(1, 5))).astype(rng.choice(list("?Bhefd")))
    scribbles = rng.integers(0, 4, shape) * (rng.random(shape) < 0.3)
    scribbles.flat[0] = 2
    labels = fastseg.classify(image, scribbles)
    assert np.array_equal(labels[scribbles > 0], scribbles[scribbles > 0])
    assert set(np.unique(labels)) <= set(np.unique(scribbles))
    assert np.array_equal(labels, fastseg.classify(image, scribbles))


def test_threads_change_nothing(monkeypatch):
    image, _, true = spots((400, 500), channels=3, pitch=48, radius=18)
    scribbles = (true + 1) * (np.indices(true.shape)[0] % 48 == 24)
    results = []
    for threads in (1, 3):
        monkeypatch.setattr("fastseg.compiling.threads.thread_limit", lambda threads=threads: threads)
        results.append(fastseg.Classifier().fit(image, scribbles).probabilities(image))
    assert np.array_equal(*results)


def test_layout_changes_nothing_and_gain_next_to_nothing():
    image, scribbles, _ = spots(channels=3)
    labels = fastseg.classify(image, scribbles)
    for same in (np.moveaxis(image, -1, 0).copy(), np.asfortranarray(image), image.astype(">i4")):
        assert np.array_equal(fastseg.classify(same, scribbles), labels)
    for scaled in (image / 255, image * 1e-30, image * 1e300, image + 1e9, np.float32(image) - 1000):
        assert np.mean(fastseg.classify(scaled, scribbles) == labels) > 0.999


@pytest.mark.parametrize("far", [-9999, 3e38])
@pytest.mark.parametrize("is_marked", [False, True])
def test_no_data_does_not_flatten_the_rest(far, is_marked):
    image, scribbles, true = spots()
    image = image.astype(np.float32)
    image[64:] = far
    scribbles[80, :40] = GROUND * is_marked
    assert iou(fastseg.classify(image, scribbles)[:56] == SPOT, true[:56]) > 0.9


def test_what_lies_outside_the_mask_takes_no_part():
    image, scribbles, true = spots()
    mask = np.indices(true.shape)[1] < 96
    labels = fastseg.classify(image, scribbles, mask=mask)
    assert not labels[~mask].any()
    assert iou(labels == SPOT, true & mask) > 0.95
    spoilt, scribbles = np.where(mask, image, np.nan), np.where(mask, scribbles, 9)
    assert np.array_equal(fastseg.classify(spoilt, scribbles, mask=mask), labels)
    assert np.array_equal(fastseg.classify(np.ma.masked_invalid(spoilt), scribbles), labels)


IMAGE, SCRIBBLES, _ = spots()
ONE_NAN = np.where(np.arange(IMAGE.size).reshape(IMAGE.shape) == 7777, np.nan, IMAGE)


@pytest.mark.parametrize(
    ("image", "scribbles", "options"),
    [
        (IMAGE, SCRIBBLES[1:], {}),
        (IMAGE, SCRIBBLES / 4, {}),
        (IMAGE, -SCRIBBLES.astype(int), {}),
        (ONE_NAN, SCRIBBLES, {}),
        (np.full(IMAGE.shape, np.inf), SCRIBBLES, {}),
        (IMAGE.astype(complex), SCRIBBLES, {}),
        (IMAGE[:0], SCRIBBLES[:0], {}),
        ("photo.png", SCRIBBLES, {}),
        (IMAGE, SCRIBBLES, {"spacing": (1, 0)}),
        (IMAGE, SCRIBBLES, {"mask": SCRIBBLES[1:]}),
        (IMAGE, SCRIBBLES, {"background": -1}),
        (IMAGE, SCRIBBLES, {"channel_axis": 5}),
    ],
)
def test_bad_input_is_refused_in_the_words_of_segment(image, scribbles, options):
    with pytest.raises((TypeError, ValueError)) as expected:
        fastseg.segment(image, scribbles, **options)
    with pytest.raises(expected.type) as raised:
        fastseg.classify(image, scribbles, **options)
    assert str(raised.value) == str(expected.value)


def test_no_marks_and_too_many_labels_are_refused():
    with pytest.raises(ValueError, match="no marks:"):
        fastseg.classify(IMAGE, 0 * SCRIBBLES)
    for mask in (SCRIBBLES == 0, SCRIBBLES > 9):
        with pytest.raises(ValueError, match="no marks inside the mask"):
            fastseg.classify(IMAGE, SCRIBBLES, mask=mask)
    with pytest.raises(ValueError, match="limit of 256"):
        fastseg.classify(IMAGE, np.arange(IMAGE.size).reshape(IMAGE.shape))
