"""Which marks speak for their whole region."""

import numpy as np

from .adjacency import Links
from .jit import Array, kernel


@kernel
def credible_seeds(
    links: Links, region: Array, label: Array, cover: Array, regions: int, share: float
) -> Array:
    """Each region's label, or -1, from groups of marks that cover part of a region.

    A group does not count if it covers less than `share` of what its label covers next door: it is then just
    the rim of a stroke, which may well have crossed into the neighbouring object.
    """
    seeds, most = np.full(regions, -1, np.int32), np.zeros(regions, np.float32)
    for group in range(len(region)):
        if cover[group] > most[region[group]]:
            most[region[group]], seeds[region[group]] = cover[group], label[group]
    credible = seeds.copy()
    for own in region:
        for other in links.neighbour[links.start[own] : links.start[own + 1]]:
            if seeds[other] == seeds[own] and most[own] < share * most[other]:
                credible[own] = -1
    return credible
