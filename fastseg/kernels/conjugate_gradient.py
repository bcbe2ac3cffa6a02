"""Sparse conjugate gradients with a Jacobi preconditioner."""

import numpy as np

from .jit import Array, helper, kernel


@helper
def _multiply(ends: Array, weights: Array, diagonal: Array, vector: Array, out: Array) -> None:
    for node in range(len(vector)):
        out[node] = diagonal[node] * vector[node]
    low, high = ends[0], ends[1]
    for edge in range(len(weights)):
        a, b, weight = low[edge], high[edge], weights[edge]
        out[a] -= weight * vector[b]
        out[b] -= weight * vector[a]


@kernel
def degrees(ends: Array, weights: Array, count: int) -> Array:
    """The sum of the weights of each node's edges."""
    sums = np.zeros(count, np.float32)
    for side in range(2):
        nodes = ends[side]
        for edge in range(len(weights)):
            sums[nodes[edge]] += weights[edge]
    return sums


@kernel
def conjugate_gradient(
    ends: Array, weights: Array, diagonal: Array, right: Array, x: Array, steps: int, tolerance: float
) -> None:
    """Improve the guess `x` towards the solution of (diag(diagonal) - W) x = right, in place.

    W is symmetric, with `weights` at `ends`. Stops after `steps`, or once the preconditioned residual has
    shrunk by the factor `tolerance`.
    """
    work = np.empty((4, len(x)), np.float32)
    residual, direction, product, inverse = work[0], work[1], work[2], work[3]
    _multiply(ends, weights, diagonal, x, product)
    energy = np.float32(0)
    for i in range(len(x)):
        inverse[i] = np.float32(1) / diagonal[i]
        residual[i] = right[i] - product[i]
        direction[i] = residual[i] * inverse[i]
        energy += residual[i] * direction[i]
    enough = max(energy * tolerance * tolerance, 1e-20)
    for _ in range(steps):
        if energy <= enough:
            break
        _multiply(ends, weights, diagonal, direction, product)
        curvature = np.float32(0)
        for i in range(len(x)):
            curvature += direction[i] * product[i]
        if curvature <= 0:  # rounding has the last word
            break
        step, earlier, energy = energy / curvature, energy, np.float32(0)
        for i in range(len(x)):
            x[i] += step * direction[i]
        for i in range(len(x)):
            residual[i] -= step * product[i]
            energy += residual[i] * residual[i] * inverse[i]
        for i in range(len(x)):
            direction[i] = residual[i] * inverse[i] + energy / earlier * direction[i]
