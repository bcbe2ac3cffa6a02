"""Polygons for formats that know no holes."""

import numpy as np

from ..arrays import Array
from ..render.outlines import trace_rings

_FEWEST_POINTS = 3


def pieces_of(labels: Array, tolerance: float, inset: bool) -> dict[int, list[Array]]:
    """For each label but 0, a polygon of (x, y) for each connected piece, with its holes cut in from the outline."""
    from skimage.measure import label as number_pieces

    numbers = number_pieces(labels, connectivity=1).astype(np.uint32)
    owners = np.zeros(int(numbers.max()) + 1, labels.dtype)
    owners[numbers] = labels
    pieces: dict[int, list[Array]] = {}
    for number, rings in trace_rings(numbers, tolerance, inset).items():
        pieces.setdefault(int(owners[number]), []).append(joined([ring[:, ::-1] for ring in rings]))
    return pieces


def joined(rings: list[Array]) -> Array:
    """One polygon that goes out to each ring, round it and back along the same line, which so has no area."""
    main, *others = sorted(rings, key=len, reverse=True)
    if not others:
        return np.resize(main, (max(len(main), _FEWEST_POINTS), 2))
    from sklearn.neighbors import KDTree

    tree, detours = KDTree(main), []
    for ring in others:
        distances, nearest = tree.query(ring)
        entry = int(distances.argmin())
        detours.append((int(nearest[entry, 0]), np.concatenate([ring[entry:], ring[: entry + 1]])))
    parts, start = [], 0
    for fork, detour in sorted(detours, key=lambda each: each[0]):
        parts += [main[start : fork + 1], detour]
        start = fork
    return np.concatenate([*parts, main[start:]])
