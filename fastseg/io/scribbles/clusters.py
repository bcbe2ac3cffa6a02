"""Groups of stroke cores that have like colours."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Array
from ...palette import Color
from ..raster import Unusable
from .chroma import with_chroma
from .cores import Cores, length

SAME_COLOR = 8
"""Colours this close are one, even in an exact file."""

_MOST_CLUSTERS = 64


@dataclass(frozen=True)
class Cluster:
    """The typical paint of some cores, and where the most typical of them are. See `Cores` for the rest."""

    paint: Array
    indices: Array
    grounds: Array
    weight: float
    fullness: float
    is_flat: bool
    kept: float

    @cached_property
    def unfaded(self) -> Array:
        ground = np.median(self.grounds, axis=1)
        return ground + with_chroma(self.paint - ground, 1 / self.kept)

    @cached_property
    def color(self) -> Color:
        """That of its brush."""
        paint = self.unfaded
        rgb = paint[:3] * 255 / paint[3] if len(paint) == 4 else paint
        red, green, blue = rgb.round().clip(0, 255).astype(int).tolist()
        return red, green, blue

    def contrast(self, paint: Array) -> float:
        """How far a paint is from the ground under this cluster."""
        return float(np.median(length(paint[:, None] - self.grounds)))


def find_clusters(cores: Cores, radius: float) -> Iterator[Cluster]:
    """The exact colours first, and then the densest."""
    left = np.arange(len(cores.weights))
    for _ in range(_MOST_CLUSTERS):
        if not len(left):
            return
        is_flat = bool(cores.is_flat[left].any())
        pool = left[cores.is_flat[left]] if is_flat else left
        colors, weights = cores.colors[:, pool], cores.weights[pool]
        trials = colors[:, :: 1 + len(pool) // 64]
        is_close = length(trials[:, :, None] - colors[:, None]) <= (0 if is_flat else radius / 2)
        members = pool[is_close[(is_close * weights).sum(axis=1).argmax()]]
        paint = np.median(cores.colors[:, members], axis=1)
        reach = np.where(cores.is_flat[left], SAME_COLOR, radius)
        is_taken = length(cores.colors[:, left] - paint[:, None]) <= reach
        weight, left = cores.weights[left[is_taken]].sum(), left[~is_taken]
        fullness, kept = (float(np.median(values[members])) for values in (cores.fullness, cores.kept))
        yield Cluster(paint, cores.indices[members], cores.grounds[:, members], weight, fullness, is_flat, kept)
    raise Unusable(f"it holds over {_MOST_CLUSTERS} colours of paint; save so many labels as a label image")
