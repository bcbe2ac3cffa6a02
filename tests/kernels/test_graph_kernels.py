"""Trees, solvers and paths."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csgraph, diags_array, linalg

from fastseg.graph.buckets import sort_into_groups
from fastseg.graph.colouring import assign_slots
from fastseg.graph.conjugate_gradient import System
from fastseg.graph.geodesic import nearest_source
from fastseg.graph.hierarchy import cluster
from fastseg.graph.islands import absorb_islands
from fastseg.graph.kruskal import argsort_weights, kruskal, orient
from fastseg.graph.links import add_degrees, edge_distances, incidence
from fastseg.graph.tree_dp import regrets, tree_dp, tree_dp_potts
from fastseg.graph.union_find import pieces
from fastseg.methods.lgc.two_hop import MOST_LINKS, median_at_nodes, two_hop_edges

NODES = 60


@pytest.fixture(params=[40, 200], ids=["forest", "dense"])
def graph(rng, request):
    ends = naive.random_graph(rng, NODES, request.param)
    return ends, rng.uniform(0.01, 1, ends.shape[1]).astype(np.float32)


def test_argsort_is_stable(rng):
    weights = (rng.integers(50, size=500) * 10.0 ** rng.integers(-20, 20, 500)).astype(np.float32)
    order = np.empty(500, np.uint32)
    argsort_weights(weights, order)
    assert_array_equal(order, weights.argsort(kind="stable"))


def test_groups_are_in_order(rng):
    keys, start, order = rng.integers(9, size=99, dtype=np.uint32), np.zeros(11, np.uint32), np.empty(99, np.uint32)
    sort_into_groups(keys, start, order)
    assert_array_equal(order, keys.argsort(kind="stable"))
    assert_array_equal(np.diff(start[:10]), np.bincount(keys, minlength=9))


def test_kruskal_matches_scipy_and_orients_children_first(graph):
    ends, weights = graph
    edges = kruskal(ends, weights, NODES)
    assert_array_equal(weights[edges], np.sort(csgraph.minimum_spanning_tree(naive.matrix(*graph, NODES)).data))
    tree = orient(ends, edges, NODES)
    assert sorted(tree.edge) == sorted(edges)
    assert_array_equal(np.sort([tree.child, tree.parent], axis=0), ends[:, tree.edge])
    assert all(child not in {*tree.parent[at:], *tree.child[at + 1 :]} for at, child in enumerate(tree.child))


@pytest.mark.parametrize("labels", [1, 2, 3])
def test_tree_dp_matches_brute_force(rng, labels):
    ends = naive.random_graph(rng, 7, 12)
    tree = orient(ends, kruskal(ends, rng.random(ends.shape[1], np.float32), 7), 7)
    costs, cut = rng.random((7, labels), np.float32), rng.random(len(tree.edge), np.float32)
    costs[0, 1:] = costs[1, :-1] = np.inf
    potts, any_matrix = np.zeros((labels, labels), np.float32), rng.random((labels, labels), np.float32)
    for toll, found in (
        (potts, tree_dp_potts(tree, costs, cut)),
        (potts, tree_dp(tree, costs, cut, potts)),
        (any_matrix, tree_dp(tree, costs, cut, any_matrix)),
    ):
        problem = tree, costs, cut, toll
        assert naive.tree_energy(*problem, found) == pytest.approx(naive.least_tree_energy(*problem), abs=1e-5)


@pytest.mark.parametrize("tolled", [False, True])
def test_regrets_match_brute_force(rng, tolled):
    ends = naive.random_graph(rng, 5, 9)
    tree = orient(ends, kruskal(ends, rng.random(ends.shape[1], np.float32), 5), 5)
    costs, cut = rng.random((5, 3), np.float32), rng.random(len(tree.edge), np.float32)
    costs[0, 1:] = np.inf
    toll = np.float32([[0, 0.3, 2], [0.3, 0, 0.1], [2, 0.1, 0]]) * tolled
    found = regrets(tree, costs, cut, toll if tolled else toll[:0])
    for node, label in np.ndindex(costs.shape):
        forced = costs.copy()
        forced[node, np.arange(3) != label] = np.inf
        dearer = naive.least_tree_energy(tree, forced, cut, toll) - naive.least_tree_energy(tree, costs, cut, toll)
        assert found[node, label] == pytest.approx(dearer, abs=1e-5)


@pytest.mark.compiled
def test_a_path_of_a_million_nodes_is_cut_at_its_cheapest_link():
    count = 1_000_000
    ends = np.array([np.arange(count - 1), np.arange(1, count)], np.uint32)
    weights, costs = np.ones(count - 1, np.float32), np.full((count, 2), 7, np.float32)
    weights[700_000], costs[0, 1], costs[-1, 0] = 0.5, np.inf, np.inf
    tree = orient(ends, kruskal(ends, weights, count), count)
    problem, expected = (tree, costs, weights[tree.edge]), np.arange(count) > 700_000
    assert_array_equal(tree_dp_potts(*problem), expected)
    assert_array_equal(tree_dp(*problem, np.zeros((2, 2), np.float32)), expected)


def test_clusters_nest_and_edges_meet_at_the_smallest(graph):
    ends, weights = graph
    hierarchy = cluster(ends, kruskal(ends, weights, NODES), NODES)

    def ancestors(node):
        return {node} | (ancestors(int(hierarchy.above[node])) if node < len(hierarchy.above) else set())

    for (a, b), meeting in zip(ends.T.tolist(), hierarchy.meeting, strict=True):
        assert meeting == min(ancestors(a) & ancestors(b), default=hierarchy.size)
    if len(hierarchy.above):
        assert all(hierarchy.meeting[weights.argmin()] == hierarchy.above[ends[:, weights.argmin()]])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_solver_matches_scipy_or_says_that_it_stopped_short(rng, graph, dtype):
    ends, weights = graph[0], graph[1].astype(dtype)
    sparse, diagonal = naive.matrix(ends, weights.astype(float), NODES), np.full(NODES, 0.01, dtype)
    add_degrees(ends, weights, diagonal)
    assert_allclose(diagonal, (sparse + sparse.T).sum(axis=0) + 0.01, rtol=1e-5)
    system = System(ends, weights, diagonal, cluster(ends, kruskal(ends, 1 / graph[1], NODES), NODES))
    right = rng.random((2, NODES), dtype)
    x = np.zeros_like(right)
    assert not system.solve(right, x.copy(), 3, 1e-6)
    assert system.solve(right, x, 500, 1e-6)
    exact = linalg.spsolve((diags_array(diagonal.astype(float)) - sparse - sparse.T).tocsc(), right.T)
    assert_allclose(x, exact.T, rtol=1e-3)


def test_nearest_source_matches_scipy(graph):
    sources = np.full(NODES, -1, np.int32)
    sources[[3, 20, 41]] = 3, 20, 41
    owner, distance = nearest_source(incidence(graph[0], NODES), graph[1], sources)
    expected, _, nearest = csgraph.dijkstra(
        naive.matrix(*graph, NODES), False, [3, 20, 41], return_predecessors=True, min_only=True
    )
    assert_allclose(distance, expected, rtol=1e-5)
    assert_array_equal(owner, np.maximum(nearest, -1))


def test_edge_distances(rng, graph):
    values = rng.random((3, NODES), np.float32)
    expected = np.linalg.norm(values[:, graph[0][0]] - values[:, graph[0][1]], axis=0)
    assert_allclose(edge_distances(values, graph[0]), expected, rtol=1e-5)


def test_pieces_and_islands(rng, graph):
    labels, anchored = rng.integers(3, size=NODES, dtype=np.int32), rng.random(NODES) < 0.1
    assert naive.same_partition(pieces(graph[0], labels - 1)[0], naive.pieces(graph[0], labels - 1))
    expected = naive.absorb_islands(*graph, labels, anchored)
    absorb_islands(graph[0], incidence(graph[0], NODES), graph[1], labels, anchored)
    assert_array_equal(labels, expected)


def test_a_single_piece_adrift_is_found():
    ends = np.uint32([range(5), range(1, 6)])
    for anchors, expected in (([0, 3, 4], [0, 0, 1, 1, 0, 0]), ([0, 5], [0] * 6)):
        labels = np.int32([0, 0, 1, 1, 0, 0])
        absorb_islands(ends, incidence(ends, 6), np.ones(5, np.float32), labels, np.isin(range(6), anchors))
        assert labels.tolist() == expected


def test_two_hop_graph_and_medians(rng, graph):
    ends, weights = graph
    seeds = rng.integers(-4, 3, NODES, np.int32).clip(-1)
    found = np.sort(two_hop_edges(incidence(ends, NODES), seeds, 3).T).tolist()
    assert sorted(map(tuple, found)) == sorted(naive.two_hop_edges(ends, seeds))
    around = [weights[(ends == node).any(axis=0)] for node in range(NODES)]
    assert_allclose(median_at_nodes(ends, weights, NODES), [np.median(w) if len(w) else 0 for w in around])


def test_a_large_clique_is_thinned_but_stays_connected():
    ends = two_hop_edges(incidence(np.empty((2, 0), np.uint32), 5000), np.zeros(5000, np.int32), 1)
    assert_array_equal(np.bincount(ends.ravel()), MOST_LINKS)
    assert naive.pieces(ends, np.zeros(5000, int)).max() == 0


def test_neighbours_get_different_slots(rng):
    ends, order = naive.random_graph(rng, NODES, 90), rng.permutation(NODES)
    slot = assign_slots(incidence(ends, NODES), order, 8, 2)
    assert slot[order[:2]].tolist() == [0, 1]
    assert set(slot[order[2:]]) == set(range(2, 8))
    assert (slot[ends[0]] != slot[ends[1]]).all()
