"""Disjoint sets in one parent array. A set's root is its smallest member."""

import numpy as np

from ..arrays import Array
from ..compiling.jit import builder, empty, helper, kernel


@builder
def singletons(count: int) -> Array:
    parent = empty(count, np.uint32)
    for node in range(count):
        parent[node] = node
    return parent


@helper
def find(parent: Array, node: np.uint32) -> np.uint32:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@helper
def union(parent: Array, a: np.uint32, b: np.uint32) -> bool:
    """Join two nodes' sets, and return whether they were apart."""
    a, b = find(parent, a), find(parent, b)
    parent[max(a, b)] = min(a, b)
    return bool(a != b)


@kernel
def number_sets(parent: Array) -> int:
    """Replace each node's parent by its set's number, counted in order of first member. Returns the count."""
    count = 0
    for node in range(len(parent)):
        above = parent[node]
        is_root = above == node
        parent[node] = count
        parent[node] = parent[above]
        count += int(is_root)
    return count


def pieces(ends: Array, labels: Array) -> tuple[Array, int]:
    """Each node's connected piece of equal label, and the number of pieces. A negative label stands alone."""
    piece = np.arange(len(labels), dtype=np.uint32)
    return piece, number_pieces(ends, labels, piece)


@kernel
def number_pieces(ends: Array, labels: Array, parent: Array) -> int:
    """`pieces`, into a `parent` that comes in as singletons."""
    # Where edges come in the order of their lower end, one sweep without branches leaves few sets to join.
    for edge in range(ends.shape[1]):
        a, b = ends[0, edge], ends[1, edge]
        is_alike = (labels[a] == labels[b]) & (labels[a] >= 0)
        parent[b] = min(parent[b], parent[a] if is_alike else b)
    for edge in range(ends.shape[1]):
        a, b = ends[0, edge], ends[1, edge]
        if (parent[a] != parent[b]) & (labels[a] == labels[b]) & (labels[a] >= 0):
            union(parent, a, b)
    return number_sets(parent)
