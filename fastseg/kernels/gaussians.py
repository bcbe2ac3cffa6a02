"""Score colours under a Gaussian mixture."""

import numpy as np

from .allocate import empty
from .jit import Array, f32, kernel


@kernel
def component_costs(colours: Array, means: Array, whitening: Array, offsets: Array, start: int, stop: int) -> Array:
    """Each component's negative log density (components, stop - start) at colours[:, start:stop].

    It is offsets[g] + ½ |(colour - means[g]) @ whitening[g]|², where `whitening` is upper triangular.
    """
    size = stop - start
    costs, projected = empty((len(means), size), np.float32), empty(size, np.float32)
    for g in range(len(means)):
        cost = costs[g]
        for i in range(size):
            cost[i] = offsets[g]
        for axis in range(len(colours)):
            for i in range(size):
                projected[i] = 0
            for c in range(axis + 1):
                values, mean, weight = colours[c, start:stop], means[g, c], whitening[g, c, axis]
                for i in range(size):
                    projected[i] += (values[i] - mean) * weight
            for i in range(size):
                cost[i] += f32(0.5) * projected[i] * projected[i]
    return costs
