"""What users should see, on generated scenes."""

import itertools

import numpy as np
import pytest
import scenes
from numpy.testing import assert_array_equal
from scenes import disc, iou, paint
from skimage import data, draw

import fastseg
from fastseg.methods.fused import TERMS

every_method = pytest.mark.parametrize("method", scenes.METHODS)
every_photo_method = pytest.mark.parametrize("method", scenes.PHOTO_METHODS)
GREEN, RED = (60, 90, 60), (220, 60, 40)


@every_photo_method
@pytest.mark.parametrize("regions", [None, 100, "pixels"])
def test_three_labels(method, regions):
    image, scribbles, truth = scenes.two_discs()
    labels = fastseg.segment(image, scribbles, method=method, regions=regions)
    assert (labels == truth).mean() > (0.9 if method == "lgc" else 0.97)


COUNTED = {
    "coffee": data.coffee(),
    "rocket": data.rocket(),
    "noise": np.random.default_rng(0).random((300, 400, 3)),
    "flat": np.zeros((300, 400)),
    "chequered": np.indices((200, 300)).sum(axis=0) // 8 % 2,
    "strip": data.coffee()[:4],
    "volume": data.camera().reshape(16, 128, 128),
}


@every_method
@pytest.mark.parametrize("name", COUNTED)
def test_a_requested_number_of_regions_holds(method, name):
    for count in (1, 2, 3, 7, 20, 500, 1700):
        found = fastseg.Segmenter(COUNTED[name], method=method, regions=count).regions.max() + 1
        assert found == pytest.approx(count, rel=0.2)
    assert method != "lgc" or 400 < fastseg.Segmenter(COUNTED[name], method=method).regions.max() + 1 <= 550


def test_a_number_of_regions_counts_those_inside_the_mask_and_gives_each_island_one():
    mask = disc((400, 600), (200, 200), 150)
    mask[5::20, 500::20] = True
    for count, expected in ((300, 300), (110, 110), (5, 101)):
        found = fastseg.Segmenter(data.coffee(), mask=mask, regions=count).regions.max() + 1
        assert found == pytest.approx(expected, rel=0.2)


def test_noise_does_not_crumble_the_default_regions():
    noisy, flat = (fastseg.Segmenter(COUNTED[name]).regions.max() for name in ("noise", "flat"))
    assert noisy == pytest.approx(flat, rel=0.2)


@every_photo_method
def test_own_regions_are_taken_as_they_are(method):
    image, scribbles, truth = scenes.two_discs()
    own = truth * np.int64(-1000) + (np.arange(200) // 20) % 7
    segmenter = fastseg.Segmenter(image, method=method, regions=own)
    assert len(np.unique([own.ravel(), segmenter.regions.ravel()], axis=1).T) == len(np.unique(own))
    assert len(np.unique([own.ravel(), segmenter.segment(scribbles).ravel()], axis=1).T) == len(np.unique(own))


@every_method
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (30, 40), (1, 1, 1), (5, 6, 7)], ids=str)
def test_flat_and_tiny_images(method, shape):
    scribbles = np.zeros(shape, np.uint8)
    scribbles.flat[0], scribbles.flat[-1] = 1, 2
    labels = fastseg.segment(np.ones(shape), scribbles, method=method)
    assert set(np.unique(labels)) == set(np.unique(scribbles)) - {0}
    full = np.arange(1, scribbles.size + 1).reshape(shape) % 3 + 1
    assert_array_equal(fastseg.segment(np.ones(shape), full, method=method), full)


@every_method
@pytest.mark.parametrize("spacing", [None, (3, 1, 1)])
def test_volumes(method, spacing):
    truth = 1 + disc((60, 64, 70), (30, 30, 36), 20)[:: 3 if spacing else 1]
    scribbles, middle = np.zeros_like(truth), len(truth) // 2
    scribbles[middle, 30, 25:45], scribbles[middle, [3, 60]], scribbles[[1, -2], 30] = 2, 1, 1
    labels = fastseg.segment(paint(truth, [0, 60, 160]), scribbles, method=method, spacing=spacing)
    assert iou(labels == 2, truth == 2) > (0.99 if method == "fused" else 0.85)


@every_method
def test_an_object_that_shows_in_only_one_of_six_channels(method):
    _, scribbles, truth = scenes.two_discs()
    image = paint(truth == 2, [[90] * 6, [90] * 5 + [160]])
    assert iou(fastseg.segment(image, scribbles % 3, method=method) == 2, truth == 2) > 0.9


@pytest.mark.parametrize(
    ("method", "size"), [("fused", 150), ("fused", 500), ("fused", 1500), ("lgc", 1500), ("atp", 1500)]
)
def test_edges_follow_the_pixels_at_any_size(method, size):
    truth = disc((size, size + 31), (size / 2, size / 2 + 7), size / 3)
    scribbles = np.zeros(truth.shape, np.uint8)
    scribbles[size // 2, size // 3 : 2 * size // 3], scribbles[[5, -5]], scribbles[:, [5, -5]] = 2, 1, 1
    wrong = (fastseg.segment(paint(truth, [GREEN, RED]), scribbles, method=method) == 2) != truth
    assert wrong.sum() < 0.01 * size


@pytest.mark.parametrize("width", [2, 3])
@pytest.mark.parametrize("alone", [False, True])
def test_a_scribbled_wire_survives_without_a_halo(width, alone):
    truth, scribbles = disc((400, 600), (200, 130), 70 * (not alone)), np.zeros((400, 600), np.uint8)
    rows, columns = draw.line(200, 130, 120, 560)
    for offset in range(width):
        truth[rows + offset - width // 2, columns] = True
    scribbles[rows, columns], scribbles[[20, 380]] = 2, 1
    found = fastseg.segment(paint(truth, [GREEN, RED]), scribbles) == 2
    assert iou(found[:, 220:], truth[:, 220:]) > 0.9


@pytest.mark.parametrize("centre", [(150, 200), (290, 200), (0, 0), (150, 380)])
def test_one_stroke_is_enough_and_leaves_a_look_alike_out(centre):
    truth, scribbles = disc((300, 400), centre, 100), np.zeros((300, 400), np.uint8)
    row, column = np.argwhere(truth).mean(axis=0).astype(int)
    scribbles[row, column - 15 : column + 15] = 5
    image = paint(truth | disc(truth.shape, (250, 40), 25), [GREEN, RED])
    assert iou(fastseg.segment(image, scribbles) == 5, truth) > 0.98


@pytest.mark.parametrize(("photo", "centre"), [(data.astronaut, (120, 225)), (data.coins, (190, 345))])
def test_a_first_click_on_the_ground_does_not_swell_the_object(photo, centre):
    segmenter = fastseg.Segmenter(image := photo(), background=1)
    scribbles = disc(image.shape[:2], centre, 2) * np.uint8(2)
    before = segmenter.segment(scribbles) == 2
    for click in np.random.default_rng(0).choice(np.argwhere(~before), 10):
        after = segmenter.segment(scribbles + disc(scribbles.shape, click, 2)) == 2
        assert (after & ~before).sum() < 0.1 * before.sum()


def test_a_faint_organ_in_a_wide_range():
    organ, body, bone = (
        disc((400, 400), *circle) for circle in (((170, 170), 55), ((200, 200), 170), ((300, 200), 25))
    )
    scan = np.random.default_rng(0).normal(np.select([bone, organ, body], [1500, 100, 40], -1000), 10).astype(np.int16)
    scribbles = np.zeros(scan.shape, np.uint8)
    scribbles[170, 140:200], scribbles[[80, 250], 120:280] = 2, 1
    assert iou(fastseg.segment(scan, scribbles) == 2, organ) > 0.97


def test_a_hole_stays_open():
    truth = disc((300, 400), (150, 200), 110) & ~disc((300, 400), (150, 200), 50)
    scribbles = np.zeros(truth.shape, np.uint8)
    scribbles[70, 170:230], scribbles[10, 50:350] = 2, 1
    assert iou(fastseg.segment(paint(truth, [GREEN, RED]), scribbles) == 2, truth) > 0.99


@pytest.mark.parametrize("ground", ["marked", "zero"])
@pytest.mark.parametrize("radius", [3, 6, 12])
def test_sparse_bright_spots(ground, radius):
    rng, truth = np.random.default_rng(0), np.zeros((2, 512, 512), np.uint8)
    for label, centre in enumerate([(100, 90), (301, 405), (420, 133)], 2):
        truth[0][disc((512, 512), centre, radius)] = truth[1][centre] = label
    truth, scribbles = truth
    scribbles[20, 30:480] = ground == "marked"
    image = rng.poisson(100 + 300 * (truth > 0)).astype(np.uint16)
    labels = fastseg.segment(image, scribbles, background=0 if ground == "zero" else None)
    assert min(iou(labels == label, truth == label) for label in (2, 3, 4)) > 0.85


@pytest.mark.parametrize("ground", ["one stroke", "zero"])
@pytest.mark.parametrize(
    "cells", [{}, {"radii": (16, 22), "noise": 20, "brightness": (80, 100)}], ids=["bright", "faint"]
)
def test_a_hundred_cells(ground, cells):
    image, scribbles, truth = scenes.cells(**cells)
    scribbles[0, :200] = ground != "zero"
    labels = fastseg.segment(image, scribbles, background=0 if ground == "zero" else None)
    assert (labels * (labels > 1) == truth).mean() > 0.97


@pytest.mark.parametrize("method", ["fused", "atp", fastseg.LGC(kernel_width=0.15)])
def test_boxes(method):
    image, scribbles, truth = scenes.two_discs()
    segmenter, boxes = fastseg.Segmenter(image, method=method), {2: (32, 12, 118, 98), 3: (35, 110, 105, 180)}
    assert (segmenter.segment(boxes=boxes) == truth * (truth > 1)).mean() > 0.97
    assert (segmenter.segment(scribbles * (scribbles != 2), boxes={2: boxes[2]}) == truth).mean() > 0.97
    cut = segmenter.segment(scribbles, boxes={2: (32, 12, 118, 51)})
    assert_array_equal(cut[:, 51:] == 2, scribbles[:, 51:] == 2)
    assert iou(cut[:, :51] == 2, truth[:, :51] == 2) > 0.9


def test_a_box_in_a_volume():
    truth = disc((40, 50, 60), (20, 25, 30), 12)
    assert iou(fastseg.segment(paint(truth, [60, 160]), boxes={4: (4, 9, 14, 36, 41, 46)}) == 4, truth) > 0.97


@every_photo_method
@pytest.mark.parametrize("gap", [1, 9])
def test_masks_keep_islands_apart_and_hide_what_is_outside(method, gap):
    image, scribbles = scenes.photo()
    mask = np.ones(scribbles.shape, bool)
    mask[:, 101 : 101 + gap] = mask[:, 451 : 451 + gap] = mask[:50] = False
    scribbles[:, 451:] = 0
    labels = fastseg.segment(image, scribbles, method=method, mask=mask)
    assert_array_equal(labels != 0, mask & (np.arange(600) < 451))
    assert method != "fused" or (labels[50:, :101] == 1).all()
    hidden = np.where(mask[..., None], image, np.nan)
    assert_array_equal(fastseg.segment(hidden, np.where(mask, scribbles, 9), method=method, mask=mask), labels)


@every_photo_method
def test_scores_fall_where_the_result_errs(method):
    _, scribbles, truth = scenes.two_discs()
    segmenter = fastseg.Segmenter(paint(truth, [0, 100, 125, 75], noise=22), method=method)
    confidence, wrong = segmenter.scores(scribbles).max(axis=0), segmenter.segment(scribbles) != truth
    assert confidence[wrong].mean() < confidence[~wrong].mean() - 0.03


def test_dabs_that_agree_change_little():
    image, scribbles = scenes.photo()
    segmenter, rng = fastseg.Segmenter(image), np.random.default_rng(0)
    labels, changes = segmenter.segment(scribbles), []
    while len(changes) < 60:
        dab = disc(labels.shape, rng.integers(labels.shape), 6)
        if np.ptp(labels[dab]) == 0:
            changes.append((segmenter.segment(np.where(dab, labels, scribbles)) != labels).mean())
    assert np.median(changes) < 0.003 and np.quantile(changes, 0.95) < 0.02


@pytest.mark.parametrize(("term", "prompt"), [*itertools.product(TERMS, ["two labels", "box"]), ("frame", "one label")])
def test_the_settings_of_fused_count_with_any_prompt(term, prompt):
    image, scribbles = scenes.photo()
    given = {
        "two labels": {"scribbles": scribbles},
        "one label": {"scribbles": scribbles == 2},
        "box": {"boxes": {2: (10, 65, 395, 490)}},
    }[prompt]
    off, strong = (fastseg.Segmenter(image, method=fastseg.Fused(**{term: value})) for value in (0, 9))
    assert (off.segment(**given) != strong.segment(**given)).sum() > 100


@pytest.mark.parametrize("frame", [0, 0.01, 1, 1e6])
def test_one_stroke_finds_its_object_whatever_the_frame_counts(frame):
    image, scribbles, truth = scenes.two_discs()
    assert iou(fastseg.segment(image, scribbles == 2, method=fastseg.Fused(frame=frame)), truth == 2) > 0.98


def test_scores_follow_the_pixels_of_a_soft_edge():
    ramp = np.clip((np.arange(600) - 297) / 7, 0, 1)
    scribbles = np.zeros((400, 600), np.uint8)
    scribbles[:, 50], scribbles[:, 550] = 1, 2
    across = fastseg.Segmenter(np.tile(60 + 100 * ramp, (400, 1))).scores(scribbles)[1, 200, 295:307]
    assert (np.diff(across) > -0.01).all() and across[0] < 0.2 < 0.8 < across[-1]
    assert ((across > 0.05) & (across < 0.95)).sum() >= 4


def test_lgc_converges_or_says_so(monkeypatch, recwarn):
    image, scribbles = scenes.photo()
    for method in (fastseg.LGC(alpha=1 - 1e-9), fastseg.LGC(kernel_width=1e-3), fastseg.LGC(alpha=1e-6)):
        fastseg.segment(image, scribbles, method=method)
    assert not recwarn
    monkeypatch.setattr("fastseg.methods.lgc._MOST_STEPS", 3)
    with pytest.warns(RuntimeWarning, match="did not converge"):
        fastseg.segment(image, scribbles, method="lgc")


@every_photo_method
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("regions", [None, 9, "pixels"])
def test_a_mask_that_holds_no_pixel_gives_zeros(method, regions):
    image, boxes = scenes.two_discs()[0][:31, :43], {2: (1, 1, 9, 9)}
    segmenter = fastseg.Segmenter(image, method=method, regions=regions, mask=np.zeros((31, 43), bool))
    canvas = fastseg.Canvas(segmenter, boxes=boxes)
    canvas.stroke([(3, 3)], 1)
    assert not canvas.labels.any() and not segmenter.segment(boxes=boxes).any()
    assert (segmenter.scores(boxes=boxes)[0] == 1).all()


@pytest.mark.parametrize("channel_axis", [0, -1])
def test_a_masked_arrays_mask_counts_as_mask(channel_axis):
    image, scribbles, _ = scenes.two_discs()
    mask, other = np.ones((2, *scribbles.shape), bool)
    mask[40:60, 90:], other[:, :9] = False, False
    holed = image.astype(float)
    holed[~mask, 1] = np.nan
    masked = np.moveaxis(np.ma.masked_invalid(holed), -1, channel_axis)
    expected = fastseg.segment(image, scribbles, mask=mask)
    assert_array_equal(fastseg.segment(masked, scribbles), expected, strict=True)
    assert_array_equal(fastseg.Canvas(masked, np.ma.masked_equal(scribbles, 0)).labels, expected)
    assert_array_equal(*(fastseg.segment(a, scribbles, mask=b) for a, b in ((masked, other), (image, mask & other))))


def test_masked_scribbles_are_unmarked():
    image, scribbles, _ = scenes.two_discs()
    labels = fastseg.segment(image, np.ma.masked_equal(scribbles, 3))
    assert_array_equal(labels, fastseg.segment(image, scribbles % 3))
