"""The network's layers, against plain NumPy."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra

from fastseg.compiling import threads
from fastseg.compiling.lanes import LANES, new_rows
from fastseg.methods.fused.layers import GROWTH, LINEAR, RELU, Groups, Layers
from fastseg.regions.adjacency import adjacency

f32 = np.float32
PLAIN = Layers({})


def rows_of(rng, count, width=LANES):
    return rng.normal(size=(count, width)).astype(f32)


@pytest.fixture(params=[1, 3])
def thread_count(request, monkeypatch):
    monkeypatch.setattr(threads, "PIXELS_PER_THREAD", 1)
    monkeypatch.setattr(threads, "LEAST_SHARED", 1)
    monkeypatch.setattr(threads, "thread_limit", lambda: request.param)


@pytest.mark.parametrize("count", [1, 5, 6, 43])
def test_dense(rng, count, thread_count):
    inputs, matrix = [rows_of(rng, count) for _ in range(3)], rows_of(rng, 3 * LANES + 1) / 9
    layers, product = Layers({"own": matrix}), np.hstack(inputs) @ matrix[:-1]
    assert_allclose(layers.dense("own", LINEAR, *inputs), product + matrix[-1], atol=1e-5)
    assert_allclose(layers.dense("own", RELU, *inputs, plus=inputs[0]), (product + inputs[0]).clip(0), atol=1e-5)
    table, at = rows_of(rng, 4) / 9, rng.integers(4, size=count, dtype=np.uint32)
    assert_allclose(np.log(layers.dense("own", GROWTH, *inputs, plus=table, at=at)), product + table[at], 0.2, 1e-4)
    planar = rows_of(rng, 7, count).T
    assert_allclose(layers.dense("own", LINEAR, planar), planar @ matrix[:7] + matrix[-1], atol=1e-5)


def test_growth_is_bounded():
    layers = Layers({"one": np.ones((2, LANES), f32)})
    least, most = layers.dense("one", GROWTH, f32([[-1e9], [1e9]]))[:, 0]
    assert 0 < least < 1e-6 and 100 < most < 1000


@pytest.mark.parametrize("slots", [2, 3])
def test_spread_takes_the_best_way_that_leads_up_the_numbers_and_then_down(rng, slots, thread_count):
    ids = np.arange(30, dtype=np.uint32).reshape(1, 5, 6)
    ends = adjacency(ids, 30, np.zeros((1, 1, 5, 6), f32), np.ones(3, f32)).ends
    rows, costs, pace = rows_of(rng, slots * 30), np.exp(rows_of(rng, ends.shape[1])) / 9, np.exp(rows_of(rng, 1))
    found = PLAIN.spread(rows, costs, pace, ends, slots).reshape(slots, 30, LANES)
    for lane in range(LANES):
        up = dijkstra(naive.matrix(ends, costs[:, lane] * pace[0, lane], 30))
        way = (up[:, None] + up[None]).min(axis=-1)
        expected = (rows[:, lane].reshape(slots, 30, 1) - way).max(axis=1)
        assert_allclose(found[..., lane], expected, atol=1e-5)


@pytest.mark.parametrize("slots", [2, 5])
def test_rivals(rng, slots):
    rows = rows_of(rng, slots * 9)
    expected = [np.delete(rows.reshape(slots, 9, LANES), slot, 0).max(axis=0) for slot in range(slots)]
    assert_array_equal(PLAIN.rivals(rows, slots), np.concatenate(expected))


def test_means(rng):
    rows, group = rows_of(rng, 60), rng.permutation(np.arange(60, dtype=np.uint32) % 7)
    expected = [*(rows[group == own].mean(axis=0) for own in range(7)), np.zeros(LANES)]
    assert_allclose(PLAIN.means(rows, Groups(group, 8)), expected, atol=1e-6)


def test_rows_fill_cache_lines():
    assert all(new_rows(count).ctypes.data % 64 == 0 for count in range(1000, 1040))
