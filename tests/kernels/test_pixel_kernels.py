"""From pixels to regions."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from skimage import color, data, filters, measure, segmentation
from sklearn.mixture import GaussianMixture

import fastseg
from fastseg.arrays import read_only
from fastseg.methods.atp.internal_difference import internal_differences
from fastseg.methods.atp.mixtures import colour_costs
from fastseg.regions.adjacency import adjacency
from fastseg.regions.colour import to_colours
from fastseg.regions.components import absorb_fragments, connect_runs
from fastseg.regions.levels import quantise, to_levels
from fastseg.regions.masks import count_islands, outside_runs
from fastseg.regions.means import region_means
from fastseg.regions.packing import fill_runs, packed
from fastseg.regions.pool import pool
from fastseg.regions.ranges import channel_ranges
from fastseg.regions.slic import assign, move_centres, tile_grid
from fastseg.regions.watershed import gradient, watershed


def colours_for(rng, shape):
    return rng.uniform(0, 100, (rng.integers(1, 6), *shape)).astype(np.float32)


def test_channel_ranges(rng, shape):
    image = rng.normal(size=(*shape, 5))
    expected = [naive.paired_extremes(image[..., c]) for c in range(5)]
    assert_array_equal(np.transpose(channel_ranges(read_only(image))), expected)
    image[-1, -1, -1, 0] = np.inf
    with pytest.raises(ValueError, match="infinity"), np.errstate(invalid="ignore"):
        channel_ranges(read_only(image))


def test_quantise(rng):
    samples, levels = read_only(rng.normal(size=(50, 2)).ravel()), np.empty(100, np.uint16)
    quantise(samples, np.array([[-1.0, 0], [3e4, 5e4]]), levels, 0, 100)
    assert_allclose(levels, ((samples.reshape(-1, 2) - [-1, 0]) * [3e4, 5e4]).clip(0, 65535).ravel(), atol=0.52)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("cell", [(1, 1, 1), (1, 2, 2), (3, 4, 5)])
def test_pool(rng, shape, cell, channels):
    pixels = rng.integers(65536, size=(*shape, channels), dtype=np.uint16)
    expected = naive.pool(pixels, cell)
    means = np.empty(expected.shape, np.float32)
    pool(pixels, cell, means, 0, means.shape[1] * means.shape[2])
    assert_allclose(means, expected, rtol=1e-5)


def test_lab_matches_scikit_image(rng):
    rgb = rng.random((3, 5000)) ** 2
    planes, grey, plain = (np.array(part * 65535, np.float32) for part in (rgb, rgb[:1], rgb))
    to_colours(planes, True, 0, 5000)
    to_colours(grey, True, 0, 5000)
    to_colours(plain, False, 0, 5000)
    assert_allclose(planes, color.rgb2lab(rgb, channel_axis=0), atol=0.2)
    assert_allclose(grey[0], color.rgb2lab(rgb[[0, 0, 0]], channel_axis=0)[0], atol=0.1)
    assert_allclose(plain, rgb * 100, rtol=1e-5)


def test_slic_steps(rng, shape):
    colours, grid = colours_for(rng, shape), tuple(-(-n // 3) for n in shape)
    nearest, weights = np.empty(shape, np.uint32), rng.uniform(50, 200, 3).astype(np.float32)
    tile_grid(grid, nearest)
    blocks = [((np.arange(n) + 0.5) * count / n).astype(int) for n, count in zip(shape, grid, strict=True)]
    assert_array_equal(nearest, np.ravel_multi_index(np.ix_(*blocks), grid))
    centres = np.zeros((np.prod(grid), 3 + len(colours)), np.float32)
    move_centres(colours, nearest, 1, centres)
    means = [ndimage.mean(plane, nearest, range(len(centres))) for plane in (*np.indices(shape), *colours)]
    assert_allclose(centres.T, means, rtol=1e-5)
    assign(colours, centres, grid, weights, np.inf, 1, nearest, 0, shape[1])
    expected = naive.slic_assign(colours, centres, grid, weights)
    assert_array_equal(nearest, expected)
    assign(colours, centres, grid, weights, 900.0, 1, nearest, 0, shape[1])
    gaps = np.moveaxis(np.concatenate((np.indices(shape), colours)), 0, -1) - centres[expected]
    is_far = gaps**2 @ np.append(weights, np.ones(len(colours))) > 900
    kind = np.stack((-gaps[..., 3:], gaps[..., 3:]), axis=-1).reshape(*shape, -1).argmax(axis=-1)
    assert_array_equal(nearest, expected + is_far * (1 + kind) * len(centres))


def test_no_fragment_joins_across_a_wall():
    values = np.uint32([[[0, 0, 0, 1, 2, 2, 2, 3, 4, 4, 4]]])
    colours = np.float32([[[[0, 0, 0, 50, 0, 0, 0, 9, 5, 5, 5]]]])
    pieces = connect_runs(values)
    merged, _ = absorb_fragments(pieces, pieces.sizes() < 2, colours, None, 20.0).into_partition()
    assert merged.ravel().tolist() == [0, 0, 0, 1, 2, 2, 2, 3, 3, 3, 3]


def test_components_and_fragments(rng, shape):
    values, colours = rng.integers(3, size=shape, dtype=np.uint32), colours_for(rng, shape)
    runs, starts, piece, _ = pieces = connect_runs(values)
    ids = piece[runs]
    assert naive.same_partition(ids, measure.label(values + 1, connectivity=1))
    assert_array_equal(runs.ravel(), np.arange(len(piece)).repeat(np.diff(starts)))
    assert_array_equal(pieces.sizes(), np.bincount(ids.ravel()))
    left = absorb_fragments(pieces, pieces.sizes() < 3, colours, None)
    merged, count = left.into_partition()
    assert naive.same_partition(merged, naive.absorb_fragments(ids, colours, 3))
    assert count == merged.max() + 1


def test_gradient_and_watershed(rng, shape):
    colours, slope = colours_for(rng, shape), np.empty(shape, np.float32)
    gradient(colours, slope, 0, shape[0] * shape[1])
    squares = ndimage.correlate1d(colours, [-4, 0, 4], 1, mode="nearest") ** 2
    for along, across in ((2, 3), (3, 2)):
        steps = ndimage.correlate1d(colours, [-1, 0, 1], along, mode="nearest")
        squares += ndimage.correlate1d(steps, [1, 2, 1], across, mode="nearest") ** 2
    assert_allclose(slope, squares.sum(axis=0), rtol=1e-3)
    slope += rng.random(shape)  # no ties
    basins = np.empty(shape, np.uint32)
    count = watershed(slope, basins)
    assert naive.same_partition(basins, naive.watershed(slope))
    assert count == basins.max() + 1
    assert watershed(np.zeros(shape, np.float32), basins) == 1


def test_adjacency(rng, shape):
    ids, colours, faces = naive.blobs(rng, shape, 9), colours_for(rng, shape), np.float32([0.3, 1, 2])
    ends, *measures = adjacency(ids, int(ids.max()) + 1, colours, faces)
    expected = naive.adjacency(ids, colours, faces)
    assert sorted(map(tuple, ends.T.tolist())) == sorted(expected)
    assert_allclose(np.transpose(measures), [expected[tuple(pair)] for pair in ends.T.tolist()], rtol=1e-4)


def test_region_means(rng, shape):
    ids, colours = naive.blobs(rng, shape, 9), colours_for(rng, shape)
    for region, found in enumerate(np.vstack(region_means(ids, int(ids.max()) + 1, colours)).T):
        own = colours[:, ids == region].astype(float)
        place = np.argwhere(ids == region).mean(axis=0)
        assert_allclose(found, [own.shape[1], own.var(axis=1).sum() ** 0.5, *place, *own.mean(axis=1)], atol=1e-3)


def test_internal_difference(rng, shape):
    ids, colours = naive.blobs(rng, shape, 5), colours_for(rng, shape)
    found = internal_differences(ids, int(ids.max()) + 1, colours)
    assert_allclose(found, naive.internal_difference(ids, colours), rtol=1e-5)


@pytest.mark.parametrize(("channels", "distinct"), [(3, 200), (1, 200), (6, 200), (3, 3)])
def test_colour_costs_match_scikit_learn_over_several_blocks(rng, channels, distinct):
    values = rng.random((channels, channels)) @ rng.normal(0, 9, (channels, distinct))
    sample, colours = values[:, np.arange(200) % distinct], rng.uniform(0, 9, (channels, 40_000)).astype(np.float32)
    mixture = GaussianMixture(min(distinct, 5), tol=0.05, reg_covar=1, init_params="k-means++", random_state=0)
    expected = -mixture.fit(sample.T).score_samples(colours.T.astype(float))
    assert_allclose(colour_costs(colours, sample) + channels / 2 * np.log(2 * np.pi), expected, rtol=1e-4)


def best_accuracy(regions, truth):
    counts = np.zeros((regions.max() + 1, truth.max() + 1))
    np.add.at(counts, (regions, truth), 1)
    return counts.max(axis=1).sum() / truth.size


@pytest.mark.compiled
@pytest.mark.parametrize("method", ["lgc", "atp"])
def test_superpixels_are_connected_and_follow_boundaries_as_well_as_scikit_images(method):
    # Patches of different photos meet along known boundaries.
    truth = naive.blobs(np.random.default_rng(0), (1, 280, 400), 30)[0] % 3
    photos = [photo()[:280, :400] for photo in (data.astronaut, data.chelsea, data.coffee)]
    image = np.choose(truth[..., None], photos)
    ours = fastseg.Segmenter(image, method=method).regions
    count = ours.max() + 1
    if method == "lgc":
        theirs = segmentation.slic(image, count)
        assert 450 <= count <= 550
    else:
        theirs = segmentation.watershed(np.linalg.norm(filters.sobel(image, axis=(0, 1)), axis=-1))
    assert measure.label(ours + 1, connectivity=1).max() == count
    assert best_accuracy(ours, truth) >= best_accuracy(theirs, truth) - 0.003


@pytest.mark.parametrize("no_data", [-9999, 3e38, np.finfo(float).min])
@pytest.mark.parametrize("rows", [2, 70])
@pytest.mark.parametrize("noise", [0, 0.02])
def test_levels_keep_the_picture_beside_no_data(rng, no_data, rows, noise):
    image = rng.normal(0.2, noise, (1, 100, 60, 1))
    image[:, :, 30:] += 0.3
    image[:, :rows] = no_data
    levels, picture = to_levels(image, None)[:, rows:].ravel(), image[:, rows:].ravel()
    assert np.ptp(levels) > 500
    assert np.corrcoef(levels, picture)[0, 1] > 0.9999


def test_levels_stay_linear_on_a_smooth_spot_that_fades_to_nothing():
    y, x = np.ogrid[-100:100, -100:100]
    spot = np.exp(-(y**2 + x**2) / 200)[None, ..., None]
    assert_allclose(to_levels(spot, None) / 65535, spot, atol=0.01)


LAYOUTS = {
    "channels first": lambda image: np.moveaxis(np.moveaxis(image, -1, 0).copy(), 0, -1),
    "reversed channels": lambda image: image[..., ::-1].copy()[..., ::-1],
    "reversed planes": lambda image: np.moveaxis(np.moveaxis(image, -1, 0)[::-1].copy()[::-1], 0, -1),
    "cropped": lambda image: np.pad(image, ((0, 0), (1, 1), (2, 2), (0, 0)))[:, 1:-1, 2:-2],
    "mirrored": lambda image: image[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "Fortran": np.asfortranarray,
    "swapped bytes": lambda image: image.astype(image.dtype.newbyteorder()),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_packing_any_layout(rng, layout, channels):
    image = rng.integers(0, 2**16, (2, 5, 19, channels), np.uint16)
    found = packed(given := LAYOUTS[layout](image), np.uint16, is_copied=True)
    assert found.flags.c_contiguous and not np.shares_memory(found, given)
    assert_array_equal(found, image)


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 0.995])
def test_a_masks_runs_give_its_islands_and_its_outside(rng, share):
    mask = rng.random((3, 4, 200)) < share
    assert count_islands(mask) == ndimage.label(mask)[1]
    image = rng.random((*mask.shape, 3))
    expected = np.where(mask[..., None], image, [7, 8, 9])
    fill_runs(image, outside_runs(mask), np.array([7.0, 8, 9]))
    assert_array_equal(image, expected)


def test_bytes_get_the_levels_of_any_other_dtype(rng):
    for low, high in np.sort(rng.choice(256, (12, 2), replace=False)).tolist():
        image = np.tile(np.arange(low, high + 1), (1, 2, 1))[..., None]
        assert_array_equal(to_levels(image.astype(np.uint8), None), to_levels(image.astype(float), None))
