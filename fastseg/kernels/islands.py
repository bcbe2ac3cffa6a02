"""Give away the pieces of a labelling that nothing supports."""

import numpy as np

from .allocate import empty, full, zeros
from .jit import Array, f32, kernel, u64
from .union_find import pieces

SURE = 0.9  # the posterior above which colour alone keeps a piece
GROUND = 0.75  # the share of the frame above which a label is the ground


@kernel
def settle(
    channel: Array, owner: Array, posterior: Array, frame: Array, seeds: Array, supported: Array, count: int
) -> tuple[Array, Array]:
    """Each region's label, out of `count`, and whether it anchors its piece: by a seed, the frame, a box or colour.

    Where one label holds most of the frame, the others are objects on it. Only that label is then kept by colour,
    so that holes stay open but an object's look-alikes are left out.
    """
    labels, anchored = empty(len(channel), np.int32), empty(len(channel), np.bool_)
    held, total, ground = zeros(count, np.float32), f32(0), -1
    for region in range(len(channel)):
        labels[region] = owner[channel[region], region]
        if frame[region] > 0:
            held[labels[region]] += frame[region]
            total += frame[region]
    for label in range(count):
        ground = label if held[label] > GROUND * total else ground
    for region in range(len(channel)):
        sure = (posterior[channel[region], region] > SURE) & ((ground < 0) | (labels[region] == ground))
        anchored[region] = sure | (seeds[region] >= 0) | (supported[region] == labels[region])
    return labels, anchored


@kernel
def absorb_islands(ends: Array, affinity: Array, labels: Array, anchored: Array) -> None:
    """Relabel each connected piece that has no `anchored` region after the kept piece it is most attached to."""
    piece, count = pieces(ends, labels)
    kept, strongest = full(count, -1, np.int32), zeros(count, np.float32)
    for region in range(len(labels)):
        if anchored[region]:
            kept[piece[region]] = labels[region]
    shores, found = empty(ends.shape[1] + 1, np.uint32), u64(0)
    for edge in range(ends.shape[1]):
        shores[found] = edge
        found += u64(piece[ends[0, edge]] != piece[ends[1, edge]])
    offers, spreading = full(count, -1, np.int32), True
    while spreading:
        for edge in shores[:found]:
            a, b = piece[ends[0, edge]], piece[ends[1, edge]]
            if (kept[a] < 0) != (kept[b] < 0):
                island, host = (a, b) if kept[a] < 0 else (b, a)
                if affinity[edge] > strongest[island]:
                    strongest[island], offers[island] = affinity[edge], kept[host]
        spreading = False
        for at in range(count):
            spreading |= offers[at] > kept[at]
            kept[at] = max(kept[at], offers[at])
    for region in range(len(labels)):
        if kept[piece[region]] >= 0:
            labels[region] = kept[piece[region]]
