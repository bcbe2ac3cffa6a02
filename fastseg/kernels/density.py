"""How much each region resembles a label's samples, and how near it lies to them."""

import numpy as np

from .buckets import group_by
from .jit import Array, helper, kernel

f32 = np.float32

FUSED_FEATURES = 4
"""The inner loop takes this many features at once, so `points` has at least as many."""

DENSITY, LIKENESS, NEARNESS = range(3)

_BLOCK = 512  # regions compared with all samples at a time, to stay in the first-level cache


@helper
def _compare(
    block: Array, size: int, points: Array, sample: np.uint32, weight: np.float32, out: Array
) -> None:
    rest = out[3]
    for f in range(3 + FUSED_FEATURES, len(points)):
        theirs = points[f, sample]
        for i in range(size):
            gap = block[f, i] - theirs
            rest[i] = gap * gap + (rest[i] if f > 3 + FUSED_FEATURES else f32(1))
    z, y, x = points[0, sample], points[1, sample], points[2, sample]
    a, b, c, d = points[3, sample], points[4, sample], points[5, sample], points[6, sample]
    # One flat array with constant offsets lets the compiler see that reads and writes never overlap.
    own, sums, lightness = block.reshape(-1), out.reshape(-1), f32(1) / weight
    for i in range(size):
        dz, dy, dx = own[i] - z, own[_BLOCK + i] - y, own[2 * _BLOCK + i] - x
        da, db = own[3 * _BLOCK + i] - a, own[4 * _BLOCK + i] - b
        dc, dd = own[5 * _BLOCK + i] - c, own[6 * _BLOCK + i] - d
        t = f32(1) / (sums[3 * _BLOCK + i] + da * da + db * db + dc * dc + dd * dd)
        likeness = weight * t * t * t
        sums[i] += likeness
        sums[_BLOCK + i] = max(sums[_BLOCK + i], likeness)
        sums[2 * _BLOCK + i] = min(sums[2 * _BLOCK + i], (dz * dz + dy * dy + dx * dx + f32(1)) * lightness)


@kernel
def add_density(
    points: Array, owner: Array, samples: Array, weights: Array, most: int, found: Array, mass: Array
) -> None:
    """Compare every region with the samples of its owner in each channel.

    `points` has rows z, y, x and then features. `owner` is (channels, regions), and `samples` gives each region's
    label or -1. At most `most` samples stand for a label. In `found` (3, channels, regions), DENSITY gains the sum
    and LIKENESS the largest of weight × (1 + feature distance²)⁻³, and NEARNESS the least (1 + distance²) / weight.
    Each label's `mass` gains its samples' weights.
    """
    labels = len(mass)
    keys = np.empty(len(samples), np.uint32)
    for region in range(len(keys)):
        keys[region] = samples[region] if samples[region] >= 0 else labels
    first_sample, sampled = group_by(keys, labels + 1)
    block, out = np.zeros((len(points), _BLOCK), np.float32), np.ones((4, _BLOCK), np.float32)
    for channel in range(len(owner)):
        first_owned, owned = group_by(owner[channel], labels)
        for label in range(labels):
            own = sampled[first_sample[label] : first_sample[label + 1]]
            territory = owned[first_owned[label] : first_owned[label + 1]]
            if len(own) == 0 or len(territory) == 0:
                continue
            used = min(len(own), most)
            for start in range(0, len(territory), _BLOCK):
                regions = territory[start : start + _BLOCK]
                for f in range(len(points)):
                    for i in range(len(regions)):
                        block[f, i] = points[f, regions[i]]
                for i in range(_BLOCK):
                    out[DENSITY, i], out[LIKENESS, i], out[NEARNESS, i] = 0, 0, np.inf
                for pick in range(used):
                    sample = own[pick * len(own) // used]
                    _compare(block, (len(regions) + 15) & ~15, points, sample, weights[sample], out)
                scale = f32(len(own) / used)
                for i in range(len(regions)):
                    region = regions[i]
                    found[DENSITY, channel, region] += out[DENSITY, i] * scale
                    found[LIKENESS, channel, region] = max(found[LIKENESS, channel, region], out[LIKENESS, i])
                    found[NEARNESS, channel, region] = min(found[NEARNESS, channel, region], out[NEARNESS, i])
    for region in sampled[: first_sample[labels]]:
        mass[samples[region]] += weights[region]
