"""Runs, searches and drafts, against the same on whole arrays."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.sparse import csgraph

import fastseg
from fastseg.arrays import read_only
from fastseg.editing import areas
from fastseg.editing.connection import borders_others, connected
from fastseg.editing.holdings import held_shares, pick_witnesses
from fastseg.editing.scores import put_own_first
from fastseg.graph.links import incidence
from fastseg.graph.search import count_hops
from fastseg.methods.fused.nearby import nearby
from fastseg.prompts.drafts import draft_of
from fastseg.prompts.form import DEPTH, DISPUTE, SCALE, SUPPORT
from fastseg.prompts.prior import on_cells, sketch_of
from fastseg.regions.grid import Grid
from fastseg.regions.partitions import overlay
from fastseg.regions.runs import VALUE, marked_runs, write_runs
from fastseg.render.tiles import TILE, tile_flags


def drawn(runs, shape, start=0):
    image = np.full(shape, start, np.uint8)
    write_runs(image.ravel(), runs)
    return image


def patches(rng, shape, kinds):
    return naive.blobs(rng, shape, 9).astype(np.uint8) % kinds


def plain_grid(rng, shape, cell):
    cells = tuple(-(-extent // side) for extent, side in zip(shape, cell, strict=True))
    return Grid(
        np.zeros((*shape, 1), np.uint16),
        np.empty((0, 0, 0), bool),
        cell,
        True,
        np.zeros((1, *cells), "f4"),
        naive.blobs(rng, cells, 6),
    )


def test_merged_runs_and_boxes(rng, shape):
    a, b = (patches(rng, shape, 2) for _ in range(2))
    assert areas.merged(np.concatenate((marked_runs(a), marked_runs(b))), shape[2]).tolist() == naive.runs(a | b)
    boxes, expected = [(*(low := rng.integers(shape)), *rng.integers(low, shape) + 1) for _ in range(3)], 0 * a
    for box in boxes:
        expected[tuple(map(slice, box[:3], box[3:]))] = 1
    assert areas.with_value(areas.box_area(boxes, shape), 1).tolist() == naive.runs(expected)


def test_tile_area_and_the_regions_under_it(rng):
    grid = plain_grid(rng, shape := (3, 55, 80), (2, 1, 2))
    flags = rng.integers(3, size=tile_flags(grid, 0).shape, dtype=np.uint8) * (rng.random((2, 5, 1)) < 0.4)
    expected = grid.to_pixels(flags.repeat(TILE, 1).repeat(TILE, 2)) > 0
    area, regions = areas.tile_area(grid, flags), np.zeros(7, bool)
    assert_array_equal(drawn(areas.with_value(area, 1), shape), expected)
    areas.flag_regions(grid, area, regions)
    assert set(np.flatnonzero(regions)) == set(grid.to_pixels(grid.regions)[expected])


def test_differences_and_their_parts_and_bounds(rng, shape):
    new, old, area, layer = (patches(rng, shape, kinds) for kinds in (3, 3, 2, 2))
    changes = areas.differences(new, old, marked_runs(area))
    differs = (new != old) & (area > 0)
    assert_array_equal(drawn(changes, shape, 9), np.where(differs, new, 9))
    assert_array_equal(drawn(changes[:, [0, 1, 3]].copy(), shape, 9), np.where(differs, old, 9))
    parts = areas.parts_where(changes, layer > 0, False)
    assert_array_equal(drawn(parts, shape, 9), np.where(differs & (layer == 0), new, 9))
    corners = np.array([*shape, 0, 0, 0])
    areas.widen_to_unshared(changes, changes[1::2].copy(), shape, corners)
    if len(changes):
        pixels = np.argwhere(drawn(changes[::2].copy(), shape, 9) != 9)
        assert corners.tolist() == [*pixels.min(axis=0), *pixels.max(axis=0) + 1]


def test_connection(rng, shape):
    picture = (rng.random(shape) < 0.2).astype(np.uint8)
    is_changed, is_seed = (rng.random(shape) < 0.45) & (picture == 0), rng.random(shape) < 0.03
    changes = areas.differences(picture | is_changed, picture, marked_runs(np.ones_like(picture)))
    seeds = marked_runs(is_seed.view(np.uint8))

    reached, queue = is_seed & is_changed, [tuple(seed) for seed in np.argwhere(is_seed)]
    for z, y, x in queue:
        for dz, dy, dx in np.subtract(list(np.ndindex(3, 3, 3)), 1):
            there = z + dz, y + dy, x + dx
            if (dz and dy) or not all(0 <= at < extent for at, extent in zip(there, shape, strict=True)):
                continue
            has_other_way = dx and (dz or dy) and (picture[z, y, x + dx] or picture[z + dz, y + dy, x])
            if is_changed[there] and not reached[there] and not has_other_way:
                reached[there] = True
                queue.append(there)
    assert_array_equal(drawn(changes[connected(changes, seeds, VALUE, picture)], shape), reached)

    beside = ndimage.generate_binary_structure(3, 1).any(axis=2, keepdims=True).repeat(3, axis=2)
    for _ in range(9):
        picture = (rng.random(shape) < 0.97).view(np.uint8)
        assert borders_others(seeds, read_only(picture)) == (
            not picture[ndimage.binary_dilation(is_seed, beside)].all()
        )


@pytest.mark.parametrize("most", [5, 99])
def test_hops(rng, most):
    ends, is_open = naive.random_graph(rng, 30, 45), rng.random(30) < 0.8
    is_open[[3, 7]] = True
    joined = naive.matrix(ends, np.ones(ends.shape[1]), 30).toarray() * is_open * is_open[:, None]
    expected = csgraph.dijkstra(joined, directed=False, indices=[3, 7], min_only=True) + 1
    hops = np.zeros(30, np.int32)
    last = naive.callable_form(count_hops)(incidence(ends, 30), np.array([3, 7]), is_open, most, hops)
    assert_array_equal(hops, np.where(expected <= (last or 99), expected, 0))
    assert not last or (expected < last).sum() < most <= (expected <= last).sum()


def test_a_pixels_own_label_changes_places_with_the_largest_score(rng):
    values, own, is_certain = np.uint64([0, 3, 200]), rng.integers(3, size=50), rng.random(50) < 0.2
    scores = rng.dirichlet(np.ones(3), 50).T.astype(np.float32, order="C")
    expected = scores.copy()
    for pixel, column in enumerate(expected.T):
        pair = [own[pixel], column.argmax()]
        column[pair] = column[pair[::-1]]
    expected[:, is_certain] = np.eye(3)[own[is_certain]].T
    put_own_first(values, values[own].astype(np.uint8), is_certain.view(np.uint8), scores, 0, 50)
    assert_array_equal(scores, expected)


def test_an_overlay_numbers_pairs_as_they_appear_and_its_sketch_sums_them_up(rng, shape):
    ids, values = rng.integers(4, size=shape).astype(np.uint32), rng.choice([0, 5, 2**31 + 4, -(2**63)], shape)
    pairs = list(zip(ids.flat, values.flat, strict=True))
    distinct = list(dict.fromkeys(pairs))
    parts, count = overlay(ids, values)
    assert count == len(distinct) and parts.ravel().tolist() == [distinct.index(pair) for pair in pairs]
    chance = rng.random(shape, np.float32)
    sketch = sketch_of(values, ids, 4, (parts, count), values, chance, is_cut=True)
    assert_array_equal(sketch.value, [value for _, value in distinct])
    assert_allclose(sketch.share, ndimage.mean(chance, parts, range(count)), rtol=1e-5)


def test_a_priors_centres(rng):
    grid, chance = plain_grid(rng, (4, 12, 18), (2, 3, 2)), rng.random((3, 5, 31))
    expected = ndimage.zoom(chance, np.divide((2, 4, 9), chance.shape), order=1, mode="nearest", grid_mode=True)
    value, sureness = on_cells({7: chance}, grid)
    assert_array_equal(value, 7 * (expected > 0.5))
    assert_allclose(sureness, np.maximum(expected, 1 - expected), atol=1e-5)


@pytest.mark.compiled
def test_held_shares_a_draft_and_the_part_around_its_news(rng):
    segmenter = fastseg.Segmenter(rng.random((150, 200)), regions=700)
    scene, ids = segmenter.scene, segmenter.regions
    graph, picture = scene.graph, (np.hypot(*np.ogrid[-70:80, -90:110]) < 50).view(np.uint8)
    held = held_shares(picture, pick_witnesses(scene.grid, graph), 1, 1)
    shares = np.bincount(ids.ravel(), picture.ravel()) / np.bincount(ids.ravel())
    assert_array_equal(held[shares % 1 == 0], shares[shares % 1 == 0])
    assert np.abs(held - shares)[shares % 1 > 0].mean() < 0.1

    scribbles = np.zeros_like(picture)
    scribbles[70, 90], scribbles[140, 190] = 1, 2
    prompts, labels = segmenter.prompts(scribbles), (held > 0.5).astype(np.int32)
    news = ids[70:71, 90].astype(np.int64)
    marks = prompts.marks._replace(label=np.int32([0, 0]))
    draft = draft_of(graph, labels, held, marks, news, np.int32([0]), False)
    width = np.sqrt(ids.size / len(held))
    radius = np.hypot(*((graph.means[1:3].T + 0.5) * scene.grid.cell[1:] - (70.5, 90.5)).T)
    assert np.isclose(draft.facts[DEPTH], np.abs(radius - 50) / width, rtol=0.3, atol=0.7).mean() > 0.95
    assert_allclose(draft.facts[SCALE], 50 * np.sqrt(np.pi) / width, rtol=0.1)
    assert_allclose(draft.facts[DISPUTE], 2 * labels, atol=0.3)
    assert_array_equal(draft.facts[SUPPORT], 1 - labels)

    part = nearby(graph, scene.prepared.layout, prompts._replace(draft=draft), 60)
    assert_array_equal(part.region[part.graph.ends], graph.ends[:, (part.hops[graph.ends] > 0).all(axis=0)])
    assert_array_equal(part.region[part.prompts.marks.region], marks.region)
    assert_array_equal(part.prompts.draft.facts, draft.facts[:, part.region])
    assert 60 <= (part.hops > 0).sum() < 130 and radius[part.hops == part.last_hop].min() > 10


def test_runs_split_by_value_in_their_order(rng):
    changes = rng.integers(3, size=(20, 4))
    own, others = areas.split_by_value(changes, 1)
    assert_array_equal(own, changes[changes[:, VALUE] == 1])
    assert_array_equal(others, changes[changes[:, VALUE] != 1])
