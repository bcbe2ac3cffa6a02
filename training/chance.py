"""Random numbers and random fields."""

import math
from collections.abc import Mapping
from typing import TypeVar

import numpy as np

from fastseg.arrays import Array, Shape

Option = TypeVar("Option")


class Chance(np.random.Generator):
    """A seeded generator, with the draws that scenes and users are made of."""

    def __init__(self, *seed: int) -> None:
        super().__init__(np.random.PCG64(seed))

    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, low: float, high: float) -> float:
        """A number whose logarithm is uniform."""
        return low * (high / low) ** self.random()

    def count(self, low: int, high: int) -> int:
        """From `low` to `high` inclusive, and more often few than many."""
        return int(self.scale(low, high + 1))

    def pick(self, odds: Mapping[Option, float]) -> Option:
        weights = np.array(list(odds.values()), float)
        return list(odds)[self.choice(len(odds), p=weights / weights.sum())]

    def direction(self, axes: int = 2) -> Array:
        vector = self.normal(size=axes)
        return vector / np.linalg.norm(vector)

    def pixel(self, weights: Array) -> Array:
        """A position, in proportion to `weights`."""
        totals = np.cumsum(weights, dtype=float)
        at = min(totals.searchsorted(self.random() * totals[-1], "right"), weights.size - 1)
        return np.array(np.unravel_index(at, weights.shape))

    def noise(self, shape: Shape) -> Array:
        return self.standard_normal(shape, np.float32)

    def field(self, shape: Shape, grain: float | Array) -> Array:
        """Smooth noise of about unit spread, with bumps of `grain` pixels along each axis."""
        grains = np.broadcast_to(np.maximum(grain, 1), len(shape))
        field = self.noise(tuple(math.ceil(extent / step) + 2 for extent, step in zip(shape, grains, strict=True)))
        for axis in reversed(range(len(shape))):
            where = (np.arange(shape[axis]) / grains[axis] + self.random()).astype(np.float32)
            before, beyond = where.astype(int), where % 1
            share = (beyond * beyond * (3 - 2 * beyond)).reshape(-1, *[1] * (len(shape) - 1 - axis))
            field = field.take(before, axis) * (1 - share) + field.take(before + 1, axis) * share
        return field * np.float32(1.16 ** len(shape))
