"""Fit a Gaussian mixture by expectation-maximisation from k-means++ (Arthur and Vassilvitskii, 2007).

The steps and the draws are those of scikit-learn's `GaussianMixture`, which takes ten times as long on so few points.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...compiling.jit import builder, empty, full, helper, kernel, zeros

COMPONENTS = 5
TOLERANCE = 0.05  # of the mean log likelihood, which stops the fit after a few steps
ADDED_VARIANCE = 1.0  # in (hundredths of the range)², so that a flat stroke has a density

_MOST_STEPS = 100
_TRIALS = 3  # for each centre after the first
_DRAWS = np.random.RandomState(0).random_sample(1 + _TRIALS * COMPONENTS)
_LEAST_MASS = 2e-15


class Mixture(NamedTuple):
    """Component g's negative log density is offsets[g] + ½ |(x - means[g]) @ whitening[g]|², but for a constant."""

    means: Array
    whitening: Array  # upper triangular
    offsets: Array


def fit_mixture(points: Array) -> Mixture:
    """To float64 `points` (axes, count). It has no more components than they have distinct values."""
    axes = len(points)
    mixture = Mixture(np.empty((COMPONENTS, axes)), np.zeros((COMPONENTS, axes, axes)), np.empty(COMPONENTS))
    count = _fit(points, _DRAWS, mixture)
    return Mixture(*(part[:count].astype(np.float32) for part in mixture))


@helper
def _draw_nearer(points: Array, centre: int, squares: Array, nearer: Array) -> float:
    """Each point's squared distance from the nearest centre, with one more of those. Returns their sum."""
    total = 0.0
    for i in range(len(squares)):
        square = 0.0
        for axis in range(len(points)):
            square += (points[axis, i] - points[axis, centre]) ** 2
        nearer[i] = min(square, squares[i])
        total += nearer[i]
    return total


@builder
def _seed(points: Array, draws: Array, shares: Array) -> int:
    """Give some components a point each, far from one another, in `shares` (components, points). Returns how many."""
    count = points.shape[1]
    squares, trial = full(count, np.inf, np.float64), empty(count, np.float64)
    centre = int(draws[0] * count)
    for component in range(COMPONENTS):
        shares[component, centre] = 1
        total = _draw_nearer(points, centre, squares, squares)
        if total == 0:
            return component + 1
        least = np.inf
        for turn in range(_TRIALS):
            left, drawn = draws[1 + _TRIALS * component + turn] * total - squares[0], 0
            while left > 0 and drawn < count - 1:
                drawn += 1
                left -= squares[drawn]
            rest = _draw_nearer(points, drawn, squares, trial)
            centre, least = (drawn, rest) if rest < least else (centre, least)
    return COMPONENTS


@helper
def _whiten(covariance: Array, whitening: Array) -> None:
    """The inverse of the Cholesky factor, transposed. The factor overwrites the lower triangle of `covariance`."""
    for a in range(len(covariance)):
        for b in range(a + 1):
            rest = covariance[a, b]
            for c in range(b):
                rest -= covariance[a, c] * covariance[b, c]
            covariance[a, b] = np.sqrt(rest) if a == b else rest / covariance[b, b]
        for b in range(a + 1):
            rest = 1.0 if a == b else 0.0
            for c in range(b, a):
                rest -= covariance[a, c] * whitening[b, c]
            whitening[b, a] = rest / covariance[a, a]


@helper
def _maximise(points: Array, share: Array, mean: Array, whitening: Array, covariance: Array) -> float:
    """Fit one component to its `share` of each point. Returns its offset."""
    mass = _LEAST_MASS
    for i in range(len(share)):
        mass += share[i]
    for a in range(len(points)):
        total = 0.0
        for i in range(len(share)):
            total += share[i] * points[a, i]
        mean[a] = total / mass
        for b in range(a + 1):
            total = 0.0
            for i in range(len(share)):
                total += share[i] * (points[a, i] - mean[a]) * (points[b, i] - mean[b])
            covariance[a, b] = total / mass + ADDED_VARIANCE * (a == b)
    _whiten(covariance, whitening)
    offset = -np.log(mass / len(share))
    for a in range(len(points)):
        offset -= np.log(whitening[a, a])
    return offset


@helper
def fill_costs(
    points: Array, start: int, mean: Array, whitening: Array, offset: float, scratch: Array, cost: Array
) -> None:
    """One component's negative log density at as many `points` from `start` on as `cost` holds."""
    for i in range(len(cost)):
        cost[i] = offset
    for axis in range(len(points)):
        for i in range(len(cost)):
            scratch[i] = 0
        for c in range(axis + 1):
            values, centre, weight = points[c, start:], mean[c], whitening[c, axis]
            for i in range(len(cost)):
                scratch[i] += (values[i] - centre) * weight
        for i in range(len(cost)):
            cost[i] += np.float32(0.5) * scratch[i] * scratch[i]


@helper
def _expect(shares: Array) -> float:
    """Turn the components' costs at each point into their shares of it. Returns the mean log likelihood."""
    likelihood = 0.0
    for i in range(shares.shape[1]):
        least, total = np.inf, 0.0
        for g in range(len(shares)):
            least = min(least, shares[g, i])
        for g in range(len(shares)):
            shares[g, i] = np.exp(max(least - shares[g, i], -100.0))
            total += shares[g, i]
        for g in range(len(shares)):
            shares[g, i] /= total
        likelihood += np.log(total) - least
    return likelihood / shares.shape[1]


@kernel
def _fit(points: Array, draws: Array, mixture: Mixture) -> int:
    means, whitening, offsets = mixture
    shares = zeros((COMPONENTS, points.shape[1]), np.float64)
    covariance, scratch = empty((len(points), len(points)), np.float64), empty(points.shape[1], np.float64)
    count = _seed(points, draws, shares)
    likelihood, change = -np.inf, np.inf
    for step in range(_MOST_STEPS + 1):
        for g in range(count):
            offsets[g] = _maximise(points, shares[g], means[g], whitening[g], covariance)
        if abs(change) < TOLERANCE or step == _MOST_STEPS:
            break
        for g in range(count):
            fill_costs(points, 0, means[g], whitening[g], offsets[g], scratch, shares[g])
        reached = _expect(shares[:count])
        change = reached - likelihood
        likelihood = reached
    return count
