"""From marks to tables, and from labels back to pixels."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from fastseg.arrays import read_only
from fastseg.editing.brush import trace
from fastseg.prompts.form import Marks, Prompts
from fastseg.prompts.tally import count_marks, recount_marks
from fastseg.regions.cells import pool_cells
from fastseg.regions.grid import Grid
from fastseg.regions.means import region_means
from fastseg.regions.runs import changes_by, marked_runs, reversal, write_runs
from fastseg.render import split, tiles
from fastseg.render.band import Doubts, refine
from fastseg.render.paint import confine, paint
from fastseg.render.scores import Beliefs, fill_scores
from fastseg.render.sites import gather_sites
from fastseg.weights import Weights

NO_MASK = np.empty((0, 0, 0), bool)


def make_grid(rng, shape, cell, mask=NO_MASK, regions=6):
    levels = rng.integers(25000, 40000, (*shape, 3), np.uint16)
    if mask.size:
        levels[~mask] = 0
    colours = pool_cells(levels, None, cell, (1, 1, 1), True).colours
    return Grid(levels, mask, cell, True, colours, naive.blobs(rng, colours.shape[1:], regions))


def sparse_marks(rng, shape, dtype=np.uint8):
    return read_only((rng.integers(1, 4, shape) * (rng.random(shape) < 0.3)).astype(dtype))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.uint64])
def test_runs_round_trip(rng, shape, dtype):
    marks, earlier = sparse_marks(rng, shape, dtype), sparse_marks(rng, shape, dtype)
    runs, flat = marked_runs(marks), earlier.flatten()
    assert runs.tolist() == naive.runs(marks)
    changes = changes_by(flat, runs)
    assert_array_equal(flat, earlier.ravel())
    write_runs(flat, changes)
    assert_array_equal(flat, np.where(marks, marks, earlier).ravel())
    write_runs(flat, reversal(changes))
    assert_array_equal(flat, earlier.ravel())


def test_more_rows_than_first_fit(rng):
    stripes = np.tile(np.uint8([1, 2]), (1, 100, 100))
    assert len(marked_runs(stripes)) == 20_000
    assert len(changes_by(stripes.ravel(), marked_runs(np.ones_like(stripes)))) == 10_000
    assert len(trace([(0, 0), (2999, 0)], 1, 0, None, (3000, 9), None)[0]) == 3000
    grid = make_grid(rng, (1, 2, 900), (1, 1, 1))._replace(regions=np.arange(1800, dtype=np.uint32).reshape(1, 2, -1))
    ones = np.ones((1, 2, 900), np.uint8)
    assert count_marks(grid, 1800, marked_runs(ones)).tolist() == naive.tally(grid, ones)


@pytest.mark.parametrize("masked", [False, True])
def test_tally_afresh_and_by_differences(rng, shape, masked):
    grid = make_grid(rng, shape, (2, 2, 3), rng.random(shape) < 0.7 if masked else NO_MASK)
    marks = sparse_marks(rng, shape).copy()
    table = count_marks(grid, 6, marked_runs(marks))
    assert sorted(table.tolist()) == naive.tally(grid, marks)
    before = marks.copy()
    changes = changes_by(marks.ravel(), marked_runs(sparse_marks(rng, shape))[:2] - [0, 0, 1])
    write_runs(marks.ravel(), changes)
    touched = np.zeros(6, bool)
    table = recount_marks(grid, table, changes, touched)
    assert_array_equal(table, count_marks(grid, 6, marked_runs(marks)))
    differs = (marks != before) & (grid.mask if masked else True)
    assert set(np.flatnonzero(touched)) == set(grid.to_pixels(grid.regions)[differs])


@pytest.mark.parametrize("count", [1, 2, 5])
@pytest.mark.parametrize("whole", [False, True])
def test_brush(rng, count, whole):
    points, radius, flat = rng.uniform(-5, 35, (count, 2)), rng.uniform(1, 9), np.zeros(30 * 33, np.uint8)
    if whole:
        points, radius = points.round(), round(radius)
    write_runs(flat, trace(points, 1, radius, None, (30, 33), None)[0])
    assert_array_equal(flat.reshape(30, 33), naive.brush((30, 33), points, radius))


@pytest.mark.parametrize("slices", [0, 1])
def test_tile_flags(rng, slices):
    grid = make_grid(rng, (3, 50, 61), (1, 1, 1))
    flags, changed = tiles.tile_flags(grid, tiles.CLEAN), np.arange(6) < 2
    tiles.tiles_near(grid.regions, changed, slices, flags)
    near = [naive.tile_any(grid.regions == r, tiles.TILE, tiles.REACH, slices) for r in range(6)]
    assert_array_equal(flags == tiles.PLAIN, near[0] | near[1])
    tiles.find_mixed(grid.regions.view(np.int32), slices, flags, totals := np.empty(flags.size // flags.shape[2], int))
    assert_array_equal(totals, (flags == tiles.MIXED).sum(axis=2).cumsum())
    assert_array_equal(flags == tiles.MIXED, (near[0] | near[1]) & (np.sum(near, axis=0) > 1))


def test_paint_and_confine_touch_only_flagged_tiles(rng):
    shape = (3, 55, 80)
    grid, marks = make_grid(rng, shape, (2, 2, 3), rng.random(shape) < 0.9), sparse_marks(rng, shape)
    cells, values = grid.regions.view(np.int32), np.arange(10, 16)
    flags = (rng.random(tiles.tile_flags(grid, 0).shape) < 0.7).astype(np.uint8)
    flagged = grid.to_pixels(flags.repeat(tiles.TILE, 1).repeat(tiles.TILE, 2)) > 0
    tiles.find_mixed(cells, 1, flags, np.empty(flags.size // flags.shape[2], int))
    out, rows = np.full(shape, 99, np.uint8), flags.shape[0] * flags.shape[1]
    paint(grid, cells, values, flags, marks, out, 0, rows)
    expected = np.where(flagged, np.where(marks, marks, values[grid.to_pixels(cells)]) * grid.mask, 99)
    assert_array_equal(out, expected)
    boxes = np.array([[0, 0, 0, 3, 9, 9], [0, 9, 9, 2, 30, 40], [1, 20, 35, 3, 50, 70]])
    confine(grid, np.uint64([2, 11, 11]), boxes, values + 10, flags, marks, out, 0, rows)
    stray = expected == 11
    stray[:2, 9:30, 9:40] = stray[1:, 20:50, 35:70] = False
    assert_array_equal(out, np.where(stray, 21, expected))


def some_marks(region, label, means=None, image=None):
    return Marks(np.array(region, np.int64), np.array(label, np.int32), None, means, image)


@pytest.mark.parametrize("contested", [False, True])
def test_split_regions(rng, contested):
    grid, image = make_grid(rng, (1, 1, 30), (1, 1, 1), regions=1), np.zeros((1, 1, 30), np.uint8)
    image[0, 0, [4, 20]] = 5, 7 if contested else 5
    marks = some_marks([0, 0], [1, 0 if contested else 1], image=read_only(image))
    colours = grid.colours.reshape(3, -1)
    mean = colours.mean(axis=1, keepdims=True)
    prompts = Prompts(np.array([7, 5]), -1, marks)
    cells, state = split.label_cells(grid, mean, prompts, np.int32([0]), Weights())
    assert state.tolist() == [split.CONTESTED if contested else split.PARTLY_CLAIMED, split.WHOLE]
    sources = np.select([image.ravel() == 7, image.ravel() == 5], [0, 1], -1)
    rest = np.full(30, np.inf) if contested else 3 + np.linalg.norm(colours - mean, axis=0)
    assert_array_equal(cells.ravel(), np.maximum(naive.grow_marks(colours, rest, sources), 0))


def test_sites_chain_the_groups_of_split_regions():
    means, groups = (np.arange(8, dtype=np.float32).reshape(4, 2), -np.arange(12, dtype=np.float32).reshape(4, 3))
    state = np.uint8([split.WHOLE, split.CONTESTED])
    sites = gather_sites(np.int32([5, 6]), means, state, some_marks([0, 1, 1], [5, 6, 7], groups))
    assert sites.label[:4].tolist() == [5, 6, 6, 7]
    assert sites.following[:4].tolist() == [-1, 3, -1, 2]
    assert_array_equal(sites.points[:4], [*means.T, *groups.T[1:]])


def test_band_decision_and_doubts(rng):
    grid = make_grid(rng, (1, 24, 24), (1, 2, 2), regions=14)
    count = int(grid.regions.max()) + 1
    labels, means = np.arange(count, dtype=np.int32) % 3, region_means(grid.regions, count, grid.colours)[2]
    sites = gather_sites(labels, means, np.zeros(count, np.uint8), some_marks([], [], means))
    cells = labels[grid.regions]
    out, marks = grid.to_pixels(cells).astype(np.uint8), read_only(np.zeros((1, 24, 24), np.uint8))
    doubts = Doubts(np.zeros_like(out), np.zeros(out.shape, np.float32))
    refine(
        grid,
        cells,
        sites,
        0.1,
        0.03,
        0.005,
        12.0,
        np.arange(3),
        doubts,
        tiles.tile_flags(grid, tiles.MIXED),
        marks,
        out,
        0,
        1,
    )
    scores = naive.band_scores(grid.levels[0], cells[0], sites, 0.1, 0.03, 0.005, 12.0)
    (_, runner_up, winner), (_, second, first) = scores.argsort(axis=0), np.sort(scores, axis=0)
    assert (out[0] != winner).sum() <= 2 < (winner != grid.to_pixels(cells)[0]).sum()
    assert_allclose(doubts.share[0], second / (first + second), atol=0.01)
    assert (doubts.rival[0] != runner_up)[second > 0.01].sum() <= 4


def test_scores_are_the_bands_or_the_regions_where_the_other_is_sure(rng):
    grid, marks = make_grid(rng, (1, 20, 30), (1, 2, 2)), sparse_marks(rng, (1, 20, 30))
    region, own = grid.to_pixels(grid.regions), rng.integers(3, size=6)
    labels = np.where(marks, marks, own[region] + 1).astype(np.uint8)
    certain, free = np.eye(3, dtype=np.float32), marks == 0
    unsure = (0.6 * certain[own] + 0.4 * rng.dirichlet([1, 1, 1], 6)).astype(np.float32)
    doubts = Doubts(labels % 3 + 1, rng.uniform(0, 0.49, marks.shape).astype(np.float32))

    no_boxes = np.full(3, -1), np.uint32([]), np.zeros((0, 6), int)

    def scores(weight, doubts):
        planes = np.zeros((3, *marks.shape), np.float32)
        beliefs = Beliefs(np.tile(np.uint32([0, 1, 2]), (6, 1)), weight, np.uint64([1, 2, 3]), *no_boxes)
        fill_scores(grid, beliefs, doubts, marks, labels, planes, 0, 20)
        return np.moveaxis(planes, 0, -1)

    by_regions, by_band = scores(unsure, doubts._replace(share=0 * doubts.share)), scores(certain[own], doubts)
    share = doubts.share[..., None]
    assert_allclose(by_regions[free], unsure[region][free], atol=1e-6)
    assert_allclose(by_band[free], ((1 - share) * certain[labels - 1] + share * certain[labels % 3])[free], atol=1e-6)
    both = scores(unsure, doubts)
    assert_array_equal(both[~free], certain[marks[~free] - 1])
    assert_array_equal(both.argmax(axis=-1) + 1, labels)
    assert_allclose(both.sum(axis=-1), 1, atol=1e-6)
    assert (both.max(axis=-1) <= np.minimum(by_regions, by_band).max(axis=-1) + 1e-6).all()
