"""Paint scores, such that the largest is always that of the pixel's label."""

import numpy as np

from .grid import Grid, in_box
from .jit import Array, kernel

_NEAR = 2  # cells; a pixel with another label this close is less certain


@kernel
def fill_scores(
    grid: Grid,
    plane: Array,
    belief: Array,
    reached: Array,
    values: Array,
    boxes: Array,
    marks: Array,
    labels: Array,
    scores: Array,
    start: int,
    stop: int,
) -> None:
    """Fill some rows of zeroed `scores`, whose planes stand for the ascending `values`.

    Region r believes in plane[c, r] by belief[c, r]. A pixel doubts its label as much as its region believes
    in others, and more so near a boundary.
    """
    _, height, width = labels.shape
    dy, dx = _NEAR * grid.cell[1], _NEAR * grid.cell[2]
    for row in range(start, stop):
        z, y = divmod(row, height)
        line, above, below = labels[z, y], labels[z, max(y - dy, 0)], labels[z, min(y + dy, height - 1)]
        regions, own = grid.regions[z // grid.cell[0], y // grid.cell[1]], 0
        for cx in range(len(regions)):
            region = regions[cx]
            for x in range(cx * grid.cell[2], min((cx + 1) * grid.cell[2], width)):
                if values[own] != line[x]:
                    own = np.searchsorted(values, np.uint64(line[x]))
                if marks[z, y, x] != 0 or (
                    grid.mask.size > 0 and not (grid.mask[z, y, x] and reached[region])
                ):
                    scores[own, z, y, x] = 1
                    continue
                around = above[x], below[x], line[max(x - dx, 0)], line[min(x + dx, width - 1)]
                differing = 0
                for other in around:
                    differing += other != line[x]
                trust, rest = np.float32(1 - 0.15 * differing), np.float32(0)
                for c in range(len(plane)):
                    if plane[c, region] != own and in_box(boxes[plane[c, region]], z, y, x):
                        rest += belief[c, region]
                # The rivals share what the pixel's own label is not sure of, up to just under half.
                doubt = min(np.float32(1) - trust * (np.float32(1) - rest), np.float32(0.499))
                scores[own, z, y, x] = 1
                for c in range(len(plane)):
                    if rest > 0 and plane[c, region] != own and in_box(boxes[plane[c, region]], z, y, x):
                        scores[plane[c, region], z, y, x] += doubt * belief[c, region] / rest
                        scores[own, z, y, x] -= doubt * belief[c, region] / rest
