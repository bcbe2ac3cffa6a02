"""Sparse conjugate gradients.

The preconditioner is Jacobi's on the nodes and on every cluster of a hierarchy at once. A whole object then moves in
one step, so the number of steps hardly grows with the graph.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import builder, empty, f32, helper, kernel, u64, zeros
from ..compiling.threads import in_bands
from .hierarchy import Hierarchy

_LEAST_ENERGY = 1e-20
_PIXELS_PER_EDGE = 10  # the work of a solve, as `in_bands` counts it


class System(NamedTuple):
    """The positive definite matrix diag(diagonal) - W, where W is symmetric with `weights` at `ends`.

    Its arrays, and the vectors that it solves for, are all float32 or all float64.
    """

    ends: Array
    weights: Array
    diagonal: Array
    hierarchy: Hierarchy

    def solve(self, right: Array, x: Array, steps: int, tolerance: float) -> bool:
        """Improve each row of `x` in place, against the same row of `right`, in O(edges) a step.

        Returns whether every residual shrank by the factor `tolerance` within `steps`.
        """
        problem = *self, right, x, steps, tolerance
        return all(in_bands(_solve_rows, *problem, count=len(x), pixels=_PIXELS_PER_EDGE * len(x) * len(self.weights)))


@builder
def _inverted_diagonals(hierarchy: Hierarchy, weights: Array, diagonal: Array) -> Array:
    """The reciprocal of the system's diagonal at each node, and at each cluster taken as one node."""
    sums, inverse = zeros(hierarchy.size + 1, np.float64), empty(hierarchy.size, diagonal.dtype)
    for edge in range(len(hierarchy.meeting)):
        sums[hierarchy.meeting[edge]] -= 2 * weights[edge]
    for node in range(hierarchy.size):
        if node < len(diagonal):
            sums[node] = diagonal[node]
        if node < len(hierarchy.above):
            sums[hierarchy.above[node]] += sums[node]
        inverse[node] = 1 / max(sums[node], 1e-30)
    return inverse


@helper
def _multiply(ends: Array, weights: Array, diagonal: Array, vector: Array, out: Array) -> None:
    for node in range(len(diagonal)):
        out[node] = diagonal[node] * vector[node]
    low, high = ends[0], ends[1]
    for edge in range(len(weights)):
        a, b = low[edge], high[edge]
        weight = weights[edge]
        out[a] -= weight * vector[b]
        out[b] -= weight * vector[a]


@helper
def _precondition(above: Array, inverse: Array, residual: Array, out: Array) -> float:
    """Sum the residual up the hierarchy, scale it, and sum it back down. Returns residual · out."""
    for node in range(len(out)):
        out[node] = residual[node]
    for node in range(len(above)):
        out[above[node]] += out[node]
    energy = f32(0)
    for node in range(len(out)):
        energy += out[node] * out[node] * inverse[node]
        out[node] *= inverse[node]
    for node in range(len(above) - 1, -1, -1):
        out[u64(node)] += out[above[u64(node)]]
    return energy


@kernel
def _solve_rows(
    ends: Array,
    weights: Array,
    diagonal: Array,
    hierarchy: Hierarchy,
    rights: Array,
    xs: Array,
    steps: int,
    tolerance: float,
    start: int,
    stop: int,
) -> bool:
    nodes, above = len(diagonal), hierarchy.above
    inverse = _inverted_diagonals(hierarchy, weights, diagonal)
    converged = 0
    for row in range(start, stop):
        x, right = xs[row], rights[row]
        residual = zeros(len(inverse), xs.dtype)
        smoothed = zeros(len(inverse), xs.dtype)
        direction = zeros(nodes, xs.dtype)
        product = zeros(nodes, xs.dtype)
        _multiply(ends, weights, diagonal, x, product)
        for i in range(nodes):
            residual[i] = right[i] - product[i]
        earlier_energy = f32(np.inf)
        enough = _LEAST_ENERGY
        for taken in range(steps):
            energy = _precondition(above, inverse, residual, smoothed)
            if taken == 0:
                enough = max(float(energy) * tolerance * tolerance, enough)
            if energy <= enough:
                converged += 1
                break
            for i in range(nodes):
                direction[i] = smoothed[i] + energy / earlier_energy * direction[i]
            _multiply(ends, weights, diagonal, direction, product)
            curvature = f32(0)
            for i in range(nodes):
                curvature += direction[i] * product[i]
            if curvature <= 0:  # only rounding is left
                break
            step = energy / curvature
            for i in range(nodes):
                x[i] += step * direction[i]
                residual[i] -= step * product[i]
            earlier_energy = energy
    return converged == stop - start
