"""From pixels to cells, the small blocks of pixels that regions are made of."""

import numpy as np

from .jit import Array, kernel


@kernel
def pool(pixels: Array, cell: tuple[int, int, int], means: Array, start: int, stop: int) -> None:
    """Average `pixels` (z, y, x, channel) over each cell into `means` (channel, z, y, x), for some cell rows."""
    depth, height, width, channels = pixels.shape
    lines = pixels.reshape(depth, height, width * channels)
    across, whole = cell[2], width // cell[2]
    sums = np.empty(width * channels, np.float32)
    for row in range(start, stop):
        cz, cy = divmod(row, means.shape[2])
        for i in range(len(sums)):
            sums[i] = 0
        count = 0
        for z in range(cz * cell[0], min((cz + 1) * cell[0], depth)):
            for y in range(cy * cell[1], min((cy + 1) * cell[1], height)):
                line = lines[z, y]
                count += 1
                for i in range(len(sums)):
                    sums[i] += np.float32(line[i])
        # After this each cell's first pixel holds the cell's sum. Summing everywhere is wasteful, but vectorises.
        totals = sums.copy()
        for dx in range(1, min(across, width)):
            shifted = sums[dx * channels :]
            for i in range(len(shifted)):
                totals[i] += shifted[i]
        share = np.float32(1 / (count * across))
        for c in range(channels):
            target = means[c, cz, cy]
            for cx in range(len(target)):
                target[cx] = totals[np.uint64(cx * across * channels + c)] * share
            if whole < len(target):
                target[whole] *= np.float32(across / (width - whole * across))
