"""Details: lines and specks, traced pixel by pixel."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fastseg
from fastseg.render import surround
from fastseg.render.details import trace_details
from fastseg.render.surround import RING, ring_offsets

SHAPE = 70, 90
quantile, median_colour, noise_of, read_ring = map(
    naive.callable_form, (surround.quantile, surround.median_colour, surround.noise_of, surround.read_ring)
)


def traced(image, scribbles=None, boxes=None, regions=None, **options):
    """The details' pixels, where the method gave every region to the ground, or as `regions` has it."""
    segmenter = fastseg.Segmenter(image, background=0, **options)
    prompts = segmenter.prompts(scribbles, boxes=boxes)
    labels = np.full(len(segmenter.scene.graph.size), prompts.background, np.int32)
    if regions is not None:
        labels[segmenter.regions[regions]] = 1
    details = trace_details(segmenter.scene, prompts, labels)
    found = np.zeros((1, *SHAPE), int)
    found[*details.pixels.T[:3]] = prompts.values[details.pixels[:, 3]]
    assert set(np.flatnonzero(details.digest)) == set(segmenter.regions[found[0] > 0])
    return found[0]


def dab(*at, label=1):
    scribbles = np.zeros(SHAPE, np.uint8)
    scribbles[at] = label
    return scribbles


def noisy(rng, mask):
    return rng.normal(100 + 80 * mask, 3)


@pytest.mark.parametrize("count", [1, 5, RING])
def test_median_and_noise(rng, count):
    ring, scratch, colour = rng.integers(9, size=(count, 3)).astype("f4"), np.empty(RING, "f4"), np.empty(3, "f4")
    median_colour(ring, scratch, colour)
    assert_array_equal(colour, np.quantile(ring, 0.5, axis=0, method="lower"))
    assert quantile(ring[:, 0].copy(), 0.75) == np.quantile(ring[:, 0], 0.75, method="inverted_cdf")
    many = rng.normal(0, 2, (400, 3)).astype("f4")
    assert noise_of(many, np.zeros(3, "f4"), np.empty(400, "f4")) == pytest.approx(4, rel=0.25)


def test_a_ring_leaves_out_what_is_beyond_the_image_or_the_mask(rng):
    grid = fastseg.Segmenter(rng.random(SHAPE), mask=np.arange(90) + np.zeros((70, 1)) < 44).scene.grid
    offsets, ring, regions = ring_offsets(grid.cell, 8.0), np.empty((RING, 1), "f4"), np.empty(RING, np.uint32)
    assert_allclose(np.hypot(*offsets.T), 8, atol=0.7)
    rows, columns = np.array([(y, x) for y, x in offsets + np.array([3, 40]) if y >= 0 and x < 44]).T
    assert read_ring(grid, offsets, 0, 3, 40, ring, regions) == len(rows) < RING
    assert_array_equal(ring[: len(rows)], grid.levels[0, rows, columns])
    assert_array_equal(regions[: len(rows)], grid.regions[0, rows, columns])


def test_a_detail_is_the_connected_piece_under_the_marks(rng):
    lines = np.zeros(SHAPE, bool)
    lines[np.arange(5, 65), np.arange(5, 65)] = lines[40, 40:85] = lines[10:12, 40:80] = True
    piece = ndimage.label(lines, np.ones((3, 3)))[0]
    assert_array_equal(traced(noisy(rng, lines), dab(20, 20)), piece == piece[20, 20])


def test_a_detail_crosses_one_faint_pixel_but_no_gap(rng):
    line = dab(30, slice(5, 85)).astype(float)
    line[30, 40], line[30, 60] = 0.4, 0
    assert np.flatnonzero(traced(noisy(rng, line), dab(30, 20))[30]).tolist() == [*range(5, 40), *range(41, 60)]


def test_marks_on_plain_ground_trace_nothing(rng):
    assert not traced(noisy(rng, dab(30, slice(None))), dab(10, slice(20, 26))).any()


def test_a_detail_ends_where_it_gets_thick(rng):
    found = traced(noisy(rng, dab(30, slice(5, 50)) | dab(slice(None), slice(50, None))), dab(30, 10))
    assert found[30, 5:44].all() and not found[:, 56:].any() and found.sum() < 80


def test_two_details_share_a_line_and_keep_off_another_objects_regions(rng):
    image, scribbles = noisy(rng, dab(30, slice(5, 85))), dab(30, 10) + dab(30, 71, label=2)
    assert traced(image, scribbles)[30, 5:85].tolist() == [1] * 36 + [2] * 44
    assert not (traced(image, scribbles, regions=np.s_[:, 25:]) == 1)[:, 26:].any()


def test_a_small_box_gives_its_speck_and_on_flat_ground_itself(rng):
    speck = dab(slice(30, 34), slice(40, 44))
    assert_array_equal(traced(noisy(rng, speck), boxes={1: (27, 37, 36, 47)}), speck)
    assert_array_equal(traced(np.zeros(SHAPE), boxes={1: (30, 40, 34, 44)}), speck)
