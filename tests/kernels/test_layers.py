"""The network and its layers, against plain NumPy."""

import naive
import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse.csgraph import dijkstra

from fastseg.compiling import threads
from fastseg.compiling.lanes import LANES, load, new_rows
from fastseg.methods.fused import layers, matrices
from fastseg.methods.fused.clues import Clues
from fastseg.methods.fused.layers import LINEAR, RELU
from fastseg.methods.fused.layout import Layout
from fastseg.methods.fused.network import Network
from fastseg.methods.fused.rows import LABEL_CLUES, SCENE_CLUES
from fastseg.regions.adjacency import adjacency

f32 = np.float32
DENSE, DENSE_CLUES = map(naive.callable_form, (layers.dense, layers.dense_clues))
RIVALS, MEANS = map(naive.callable_form, (layers.rivals, layers.means))
SPREAD = njit(lambda one, other, costs, pace, ends: layers.spread(one, other, costs, load(pace), ends))


def rows_of(rng, count, width=LANES):
    return rng.normal(size=(count, width)).astype(f32)


def grid_edges(height, width):
    ids = np.arange(height * width, dtype=np.uint32).reshape(1, height, width)
    return adjacency(ids, ids.size, np.zeros((1, *ids.shape), f32), np.ones(3, f32)).ends


@pytest.mark.parametrize("count", [1, 5, 6, 43])
def test_dense(rng, count):
    inputs, matrix = tuple(rows_of(rng, count) for _ in range(3)), rows_of(rng, 3 * LANES) / 9
    clues, start = rows_of(rng, 7, count + 4), rows_of(rng, count)
    for floor in (LINEAR, RELU):
        of_rows, of_clues = start.copy(), start.copy()
        DENSE(inputs, matrix, floor, of_rows)
        assert_allclose(of_rows, (start + np.hstack(inputs) @ matrix).clip(floor), atol=1e-5)
        DENSE_CLUES(clues, 4, matrix, floor, of_clues)
        assert_allclose(of_clues, (start + clues.T[4:] @ matrix[:7]).clip(floor), atol=1e-5)


def test_growth_is_near_the_exponential_and_bounded():
    rows = f32([[-1e9, 1e9, *np.linspace(-1, 1, LANES - 2)]])
    naive.callable_form(layers.grow)(rows)
    assert 0 < rows[0, 0] < 1e-6 and 100 < rows[0, 1] < 1000
    assert_allclose(rows[0, 2:], np.exp(np.linspace(-1, 1, LANES - 2)), rtol=0.04)


def test_spread_takes_the_best_way_that_leads_up_the_numbers_and_then_down(rng):
    ends = grid_edges(5, 6)
    rows, costs, pace = rows_of(rng, 60), np.exp(rows_of(rng, ends.shape[1])) / 9, np.exp(rows_of(rng, 1)[0])
    found = rows.reshape(2, 30, LANES).copy()
    SPREAD(*found, costs, pace, ends)
    for lane in range(LANES):
        up = dijkstra(naive.matrix(ends, costs[:, lane] * pace[lane], 30))
        way = (up[:, None] + up[None]).min(axis=-1)
        assert_allclose(found[..., lane], (rows[:, lane].reshape(2, 30, 1) - way).max(axis=1), atol=1e-5)


@pytest.mark.parametrize("slots", [2, 5])
def test_rivals(rng, slots):
    rows, found = rows_of(rng, slots * 9).reshape(slots, 9, LANES), np.empty((slots, 5, LANES), f32)
    RIVALS(rows, 2, 7, found)
    assert_array_equal(found, plain_rivals(rows)[:, 2:7])


def test_means(rng):
    rows, group = rows_of(rng, 60), rng.permutation(np.arange(60, dtype=np.uint32) % 7)
    expected = [*(rows[group == own].mean(axis=0) for own in range(7)), np.zeros(LANES)]
    assert_allclose(MEANS(rows, group, 8), expected, atol=1e-6)


def test_rows_fill_cache_lines():
    assert all(new_rows(count).ctypes.data % 64 == 0 for count in range(1, 40))


def plain_rivals(rows):
    return np.array([np.delete(rows, slot, 0).max(axis=0) for slot in range(len(rows))])


def affine(rows, matrix):
    return rows @ matrix[:-1] + matrix[-1]


def plain_growth(rows):
    return (1 + rows.clip(*layers.GROWTH_BOUNDS) / 16) ** 16


def plain_verdicts(own, clues, costs):
    candidates = clues.candidates.T.reshape(*clues.owner.shape, -1)
    of_label = affine(affine(clues.labels.T, own["summary"]).clip(0), own["label"])
    state = (candidates @ own["candidate"] + of_label[clues.owner]).clip(0)
    for turn, group in enumerate([*clues.groups, clues.groups[2]][: 4 if "recall" in own else 2]):
        if turn == 2:
            state = (candidates @ own["recall"] + state).clip(0)
        is_mate = group[:, None] == group
        of_group = affine(is_mate / is_mate.sum(axis=1, keepdims=True) @ state, own[f"group {turn}"])
        pace = plain_growth(affine(clues.labels[:SCENE_CLUES, 0], own[f"pace {turn}"]))
        reached, steps = state.copy(), list(zip(*clues.ends, costs * pace, strict=True))
        for source, target, cost in steps + [(b, a, cost) for a, b, cost in steps[::-1]]:
            reached[:, target] = np.maximum(reached[:, target], reached[:, source] - cost)
        news = (np.dstack((state, reached, plain_rivals(reached))) @ own[f"news {turn}"] + of_group).clip(0)
        state = (news @ own[f"state {turn}"] + state).clip(0)
    return np.moveaxis(affine(state, own["verdict"])[..., :2], -1, 0)


@pytest.mark.parametrize("thread_count", [1, 3])
@pytest.mark.parametrize(("slots", "forms"), [(2, matrices.MATRICES), (3, matrices.MEANING_MATRICES)])
def test_the_network(rng, slots, forms, thread_count, monkeypatch):
    if thread_count > 1:
        monkeypatch.setattr(threads, "PIXELS_PER_THREAD", 1)
        monkeypatch.setattr(threads, "LEAST_SHARED", 1)
        monkeypatch.setattr(threads, "thread_limit", lambda: thread_count)
    named = {name: rows_of(rng, inputs + has_offset) / 6 for name, (inputs, has_offset) in forms.items()}
    own = {name.removeprefix("many: "): matrix for name, matrix in named.items()}
    network, ends, regions = Network(named), grid_edges(7, 9), 63
    edges = rows_of(rng, len(own["edge"]) - 1, ends.shape[1])
    costs = network.edge_costs(Layout(*Layout._fields)._replace(edges=edges))
    assert_allclose(costs, plain_growth(affine(affine(edges.T, own["edge"]).clip(0), own["cost"])), rtol=1e-4)
    clues = Clues(
        labels=rows_of(rng, LABEL_CLUES, 5),
        candidates=rows_of(rng, len(own["candidate"]), slots * regions),
        owner=rng.integers(5, size=(slots, regions), dtype=np.uint32),
        ends=ends,
        groups=tuple(rng.integers(count, size=regions, dtype=np.uint32) for count in (40, 9, 5)),
        clusters=40,
        kind="many",
    )
    assert_allclose(network.judge(clues, costs), plain_verdicts(own, clues, costs), rtol=1e-3, atol=1e-3)
