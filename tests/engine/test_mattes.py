"""`matte` and `cutout` as wholes, on composites whose alpha and colours are known."""

import numpy as np
import pytest
import skimage.data
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image, ImageDraw
from scipy import ndimage

from fastseg import cutout, matte
from fastseg.render.matting import blocks

SHAPE = 200, 260
RADIUS = np.hypot(*np.ogrid[-100:100, -130:130])
DISC = RADIUS < 55
FUR = np.array([200, 140, 60])


def composite(alpha, noise=1):
    ground = ndimage.gaussian_filter(skimage.data.rocket()[100:300, 200:460], (2, 2, 0))
    mixed = alpha[..., None] * FUR + (1 - alpha[..., None]) * ground
    return (mixed + np.random.default_rng(0).normal(0, noise, mixed.shape)).round().clip(0, 255).astype(np.uint8)


def hairy():
    rng, sheet = np.random.default_rng(0), Image.fromarray(DISC.repeat(4, 0).repeat(4, 1) * np.uint8(255))
    for angle, length in zip(rng.uniform(0, 7, 250), rng.uniform(230, 310, 250), strict=True):
        ImageDraw.Draw(sheet).line([(520, 400), (520 + length * np.cos(angle), 400 + length * np.sin(angle))], 255, 3)
    return np.array(sheet.reduce(4)) / 255


def trimap_of(alpha):
    is_unknown = ndimage.binary_dilation((alpha > 0.01) & (alpha < 0.99), iterations=6)
    return np.where(is_unknown, 128, 255 * (alpha > 0.5)).astype(np.uint8)


ALPHAS = {"hair": hairy(), "blur": ndimage.gaussian_filter(DISC * 1.0, 2)}
PHOTO, TRIMAP = composite(ALPHAS["hair"]), trimap_of(ALPHAS["hair"])


@pytest.mark.parametrize("name", ALPHAS)
@pytest.mark.parametrize("prompt", [trimap_of, lambda alpha: alpha > 0.5])
def test_alpha_is_far_nearer_the_truth_than_a_hard_mask_and_the_ground_leaves_the_fringe(name, prompt):
    truth = ALPHAS[name]
    found = matte(composite(truth), prompt(truth))
    assert found.dtype == np.float32
    assert np.abs(found - truth).sum() < 0.45 * np.abs((truth > 0.5) - truth).sum()
    cut = cutout(composite(truth), prompt(truth))
    assert_allclose(cut[..., 3], 255 * found, atol=0.51)
    assert (
        np.abs(cut[(found > 0.1) & (found < 0.9), :3] - FUR).mean()
        < np.abs(composite(truth)[(found > 0.1) & (found < 0.9)] - FUR).mean() / 3
    )
    assert_array_equal(cut[found == 1, :3], composite(truth)[found == 1])
    assert not cut[found == 0].any()


@pytest.mark.parametrize("mask", [DISC, np.select([RADIUS < 40, RADIUS < 70], [255, 128], 0)])
def test_a_hard_edge_stays_crisp_in_noise(mask):
    error = np.abs(matte(composite(DISC * 1.0, noise=5), mask) - DISC)
    assert error.max() < 0.3 and error.sum() < 0.15 * 2 * np.pi * 55  # of a pixel, for each along the edge


def test_a_trimaps_known_pixels_hold():
    assert_array_equal(matte(PHOTO, TRIMAP)[TRIMAP != 128], TRIMAP[TRIMAP != 128] / 255)


def test_thin_parts_survive_where_the_photo_does_not_show_them():
    mask = DISC.copy()
    mask[100], mask[10, 10], mask[80, 130] = True, True, False
    alpha = matte(np.zeros(SHAPE), mask)
    assert alpha[100].min() > 0.5 and alpha[10, 10] > 0.5 > alpha[80, 130]


@pytest.mark.parametrize("mask", [TRIMAP, ALPHAS["hair"] > 0.5])
def test_depth_and_layout_do_not_matter(mask):
    expected = matte(PHOTO, mask)
    for image in (PHOTO * np.uint16(257), PHOTO / 255, PHOTO * 1e30 + 1e33, np.moveaxis(PHOTO, -1, 0)):
        assert_allclose(matte(image, mask), expected, atol=0.02)
    for form in (mask / mask.max(), np.asfortranarray(mask * np.uint16(65_535 // int(mask.max())))):
        assert_array_equal(matte(PHOTO, form), expected)
    assert_array_equal(matte(np.stack([PHOTO] * 2), np.stack([0 * mask, mask])), [0 * expected, expected])


@pytest.mark.parametrize("mask", [TRIMAP, ALPHAS["hair"] > 0.5])
def test_blocks_leave_no_seam(monkeypatch, mask):
    expected = cutout(PHOTO, mask)
    monkeypatch.setattr(blocks, "SIDE", 64)
    monkeypatch.setattr(blocks, "_WHOLE", 0)
    assert_allclose(cutout(PHOTO, mask)[..., 3], expected[..., 3], atol=4)


@pytest.mark.parametrize("seed", range(40))
def test_any_small_input_gives_an_alpha(seed):
    rng = np.random.default_rng(seed)
    shape = tuple(rng.choice([1, 2, 3, 16, 17, 40], 2))
    image = rng.choice([0, 1, 0.3, np.nan, np.inf, -1e300][: rng.integers(1, 7)], (*shape, rng.integers(1, 6)))
    mask = rng.choice([0, 255, 128][: rng.integers(1, 4)], shape)
    mask.flat[[0, -1]] = 0, 255
    alpha = matte(image, mask, channel_axis=-1)
    assert alpha.shape == shape and alpha.min() >= 0 and alpha.max() <= 1
    assert np.isfinite(cutout(image, mask, channel_axis=-1)).all()


def test_an_images_own_transparency_is_kept():
    opacity = np.where(RADIUS < 20, 100, 255).astype(np.uint8)
    cut = cutout(np.dstack([PHOTO, opacity]), DISC)
    assert_array_equal(cut[RADIUS < 40], np.dstack([PHOTO, opacity])[RADIUS < 40])


@pytest.mark.parametrize(
    ("mask", "cause"),
    [(DISC + 1, "labels == 2"), (DISC * 128, "some 255"), (DISC * np.nan, "nan"), (DISC[1:], "must match")],
)
def test_what_is_no_mask_is_refused(mask, cause):
    with pytest.raises(ValueError, match=cause):
        matte(PHOTO, mask)
