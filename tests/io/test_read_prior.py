import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

from fastseg import read_prior, write_labels

CHANCE = (0.5 + (14 - np.hypot(*np.ogrid[-20:20, -30:30])) / 5).clip(0, 1)
GREY = Image.fromarray((255 * CHANCE).round().astype(np.uint8))
CUTOUT = Image.merge("RGBA", [Image.effect_noise(GREY.size, 50)] * 3 + [GREY])


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("a.png", GREY),
        ("a.png", GREY.convert("RGB")),
        ("a.png", GREY.convert("RGBA")),
        ("a.png", GREY.convert("P").remap_palette(range(255, -1, -1))),
        ("a.png", CUTOUT),
        ("a.png", Image.fromarray((65535 * CHANCE).astype(np.uint16))),
        ("a.tif", Image.fromarray(CHANCE.astype(np.float32))),
        ("a.jpg", GREY),
    ],
)
def test_probabilities(tmp_path, name, picture):
    picture.save(tmp_path / name, **({"quality": 98} if name.endswith("jpg") else {}))
    assert_allclose(read_prior(tmp_path / name)[2], CHANCE, atol=0.03)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB"])
def test_a_mask(tmp_path, mode):
    Image.fromarray(CHANCE > 0.5).convert(mode).save(tmp_path / "a.png")
    assert_array_equal(read_prior(tmp_path / "a.png")[2], CHANCE > 0.5)
    assert_array_equal(read_prior(tmp_path / "a.png", label=5)[5], CHANCE > 0.5)


@pytest.mark.parametrize("top", [1, 3, 200])
def test_label_images_keep_their_values(tmp_path, top):
    labels = np.random.default_rng(0).integers(top + 1, size=(9, 12), dtype=np.uint8).repeat(3, 0).repeat(3, 1)
    Image.fromarray(labels).save(tmp_path / "a.png")
    write_labels(tmp_path / "b.png", labels)
    for name in ("a.png", "b.png"):
        assert_array_equal(read_prior(tmp_path / name), labels)
        assert_array_equal(read_prior(tmp_path / name, label=4)[4], labels > 0)


def test_colours_are_brushes(tmp_path):
    labels = (CHANCE > 0.5) * np.where(np.arange(60) < 30, 1, 2)
    Image.fromarray(np.uint8([(0, 0, 0), (0, 0, 255), (255, 0, 0)])[labels]).save(tmp_path / "a.png")
    assert_array_equal(read_prior(tmp_path / "a.png"), labels)
