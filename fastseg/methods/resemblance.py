"""A colour model for each candidate label, built up from sample regions."""

import numpy as np

from ..kernels.density import NEARNESS, add_density
from ..kernels.jit import Array


class Resemblance:
    """What `add_density` has found so far, for the labels that `owner` puts in each channel."""

    def __init__(self, points: Array, owner: Array, labels: int) -> None:
        self.points, self.owner = points, owner
        self.found, self.mass = np.zeros((3, *owner.shape), np.float32), np.full(labels, 1e-3, np.float32)
        self.found[NEARNESS] = 1e6

    def add(self, regions: Array, labels: Array, weights: Array, most: int) -> None:
        """Take `regions` as samples of their `labels`, thinned to `most` for each."""
        add_density(self.points, self.owner, regions, labels, weights, most, self.found, self.mass)
