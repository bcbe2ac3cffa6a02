import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import ndimage
from skimage import draw

import fastseg


def some_labels(seed):
    rng = np.random.default_rng(seed)
    fields = ndimage.gaussian_filter(rng.normal(size=(4, *rng.integers(1, 50, 2))), (0, seed % 4, seed % 4))
    return np.take([0, 3, 200, 7], fields.argmax(axis=0)).astype(rng.choice(["u1", ">i4", "u8", "f4"]))


def area(ring):
    """Positive if it runs clockwise on the screen."""
    y, x = ring.T
    return (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() / 2


def farthest(ring, other):
    """Of the points along one ring, from the other."""
    points = np.linspace(ring, np.roll(ring, -1, axis=0), 7).reshape(-1, 1, 2) - other
    sides = np.roll(other, -1, axis=0) - other
    along = ((points * sides).sum(axis=-1) / np.square(sides).sum(axis=-1)).clip(0, 1)
    return np.linalg.norm(points - along[..., None] * sides, axis=-1).min(axis=1).max()


@pytest.mark.parametrize("seed", range(16))
def test_exact_outlines_fill_to_the_labels(seed):
    labels = some_labels(seed)
    found = fastseg.outlines(labels)
    assert list(found) == np.unique(labels[labels > 0]).tolist()
    for label, rings in found.items():
        filled = sum(np.sign(area(ring)) * draw.polygon2mask(labels.shape, ring) for ring in rings)
        assert_array_equal(filled, labels == label)
        assert sum(area(ring) > 0 for ring in rings) == ndimage.label(labels == label)[1]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("tolerance", [0.5, 1, 4])
def test_simpler_outlines_stay_within_the_tolerance_and_keep_their_winding(seed, tolerance):
    exact, simple = (fastseg.outlines(some_labels(seed), own) for own in (0, tolerance))
    for label, rings in exact.items():
        for ring, other in zip(rings, simple[label], strict=True):
            assert max(farthest(ring, other), farthest(other, ring)) <= tolerance + 1e-9
            assert area(other) / area(ring) > 0.5


def test_a_tolerance_saves_most_points():
    disc = np.hypot(*np.ogrid[-100:100, -100:100]) < 90
    assert len(fastseg.outlines(disc, 1)[1][0]) < len(fastseg.outlines(disc)[1][0]) / 5


def test_nothing_and_bad_input():
    assert fastseg.outlines(np.zeros((3, 3))) == fastseg.outlines(np.zeros((0, 3))) == {}
    for arguments, message in (
        ((np.ones((2, 2, 2)),), "slice by slice"),
        (([[0.5]],), "whole"),
        (([[-1]],), "negative"),
        (([[1]], -1), "tolerance"),
    ):
        with pytest.raises(ValueError, match=message):
            fastseg.outlines(*arguments)
