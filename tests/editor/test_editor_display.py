import numpy as np
import pytest

from fastseg.frontends.browser.display import Picture, Window
from fastseg.frontends.browser.planes import planes_of

RAMP = np.tile(np.linspace(0, 1, 256), (100, 1))
WHOLE = Window(planes_of(RAMP.shape, None)[0], 0, range(100), range(256))


def shown(image, channel="0", channel_axis=None, mask=None):
    picture = Picture(image, channel_axis, mask)
    return picture.rgba(WHOLE, channel, picture.automatic_contrast(channel))


@pytest.mark.parametrize(
    ("dtype", "low", "span"),
    [
        ("u1", 0, 255),
        (">u2", 100, 3825),
        ("i2", -32640, 65280),
        ("f4", 0, 1e-9),
        ("f8", 1e9, 1),
        ("f2", 0, 6e4),
    ],
)
def test_contrast_comes_from_the_data(dtype, low, span):
    grey = shown((low + span * RAMP).astype(dtype))[..., 0]
    assert np.abs(grey - 255 * RAMP).max() < 1.5


def test_hot_pixels_and_whatever_the_mask_hides_do_not_move_the_contrast():
    image = RAMP.copy()
    image[50, :5], image[:10], image[10:20] = 1e6, np.nan, -50
    grey = shown(image, mask=np.indices(image.shape)[0] >= 20)[..., 0]
    assert np.abs(grey[-1] - np.arange(256)).max() <= 1
    assert not grey[:20].any()


@pytest.mark.parametrize("value", [0, 200, -1e30])
def test_a_flat_image_can_be_shown(value):
    assert len(np.unique(shown(np.full(RAMP.shape, value))[..., :3])) == 1


@pytest.mark.parametrize("width", [1, 100])
def test_a_sparse_object_is_white_on_black(width):
    image = np.zeros(RAMP.shape, bool)
    image[50, 3 : 3 + width] = True
    assert np.array_equal(shown(image)[..., 0], 255 * image)


def test_channels_are_shown_together_or_alone():
    image = np.stack([RAMP, 0 * RAMP, 1 - RAMP, 9 * RAMP])
    assert shown(image, "Colour", channel_axis=0)[0, [0, -1]].tolist() == [[0, 0, 255, 255], [255, 0, 0, 255]]
    assert shown(image, "3", channel_axis=0)[0, 100].tolist() == [100, 100, 100, 255]
    assert list(Picture(np.zeros((4, 4, 5)), 2, None).channels) == list("01234")
