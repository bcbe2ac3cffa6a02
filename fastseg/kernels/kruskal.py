"""Minimum spanning forests."""

from typing import NamedTuple

import numpy as np

from .buckets import group_by
from .jit import Array, kernel
from .union_find import singletons, union


class Tree(NamedTuple):
    """A forest, listed so that children come before parents. Roots are not listed."""

    child: Array
    parent: Array
    edge: Array


@kernel
def argsort_weights(weights: Array) -> Array:
    """A stable radix argsort. Non-negative float32 values order as their bits do."""
    bits = weights.view(np.uint32)
    order, digits = singletons(len(bits)), np.empty(len(bits), np.uint32)
    for shift in range(0, 33, 11):
        for i in range(len(bits)):
            digits[i] = (bits[order[i]] & 0x7FFFFFFF) >> shift & 2047
        moves = group_by(digits, np.int64(2048))[1]
        for i in range(len(bits)):
            moves[i] = order[moves[i]]
        order = moves
    return order


@kernel
def kruskal(ends: Array, weights: Array, count: int) -> Array:
    """The edges of the minimum spanning forest over `count` nodes, lightest first. Ties go to the earlier edge."""
    order, parent, kept = argsort_weights(weights), singletons(count), np.uint64(0)
    for edge in order:
        order[kept] = edge
        kept += np.uint64(union(parent, ends[0, edge], ends[1, edge]))
    return order[:kept]


@kernel
def orient(ends: Array, edges: Array, count: int) -> Tree:
    """Root a forest by peeling off its leaves."""
    # Once a node has one edge left, the XOR of its edges is that edge.
    degree, remaining = np.zeros(count, np.uint32), np.zeros(count, np.uint32)
    for edge in edges:
        for side in range(2):
            degree[ends[side, edge]] += np.uint32(1)
            remaining[ends[side, edge]] ^= edge
    leaves, queued = np.empty(count + 1, np.uint32), np.uint64(0)
    for node in range(count):
        leaves[queued] = node
        queued += np.uint64(degree[node] == 1)
    links = np.empty((3, len(edges)), np.uint32)
    taken, peeled = np.uint64(0), np.uint64(0)
    while taken < queued:
        leaf = leaves[taken]
        taken += np.uint64(1)
        if degree[leaf] == 1:
            edge = remaining[leaf]
            above = np.uint32(ends[0, edge] ^ ends[1, edge] ^ leaf)
            links[0, peeled], links[1, peeled], links[2, peeled] = leaf, above, edge
            peeled += np.uint64(1)
            remaining[above] ^= edge
            degree[above] -= np.uint32(1)
            leaves[queued] = above
            queued += np.uint64(degree[above] == 1)
    return Tree(links[0], links[1], links[2])
