"""An image as the classifier sees it: a pyramid for one tile at a time."""

import math

import numpy as np

from ..arrays import Array, Triple
from ..compiling.threads import in_bands
from ..regions.levels import sample_type
from .planes import Planes
from .pyramid import Scale, add_features, build_pyramid, scales_for
from .subject import Subject
from .tiles import Ranges, Tile, as_slices, corner_of, cut_up, moved, whole
from .tones import Tones
from .walks import walked

_TILE_BYTES = 128 * 2**20  # of a window's copy and its pyramid
_WORK_OF_FEATURE = 12  # of one point, against a pixel of a plain pass
_REACH = 4  # strides of the coarsest level: two for the blurs, one for the relief, one for interpolation and votes


def margins_of(scales: tuple[Scale, ...]) -> Triple:
    """How far around a tile the pixels lie that decide it."""
    depth, height, width = (_REACH * stride for stride in scales[-1].strides)
    return depth, height, width


class Lens:
    """It keeps the latest pyramid, so that an image of one tile is not seen twice to be fitted and labelled."""

    def __init__(self, subject: Subject, tones: Tones) -> None:
        self.subject, self._tones = subject, tones
        self.scales = scales_for(len(subject.shape), subject.spacing, len(tones.mix))
        self._feature_count = sum(scale.planes for scale in self.scales)
        self._kept: dict[Ranges, list[Planes]] = {}

    def has_tones(self, tones: Tones) -> bool:
        return all(map(np.array_equal, tones, self._tones))

    def tiles(self, box: Ranges | None = None) -> tuple[Tile, ...]:
        """Tiles of the image, or of a `box` whose corner lies on the coarsest level."""
        pixels = self.subject.pixels
        copied = pixels.shape[3] * np.dtype(sample_type(pixels.dtype)).itemsize
        features = sum(scale.planes / math.prod(scale.strides) for scale in self.scales)
        shape, most_pixels = pixels.shape[:3], _TILE_BYTES / (copied + features * np.dtype(np.float32).itemsize)
        return cut_up(box or whole(shape), shape, margins_of(self.scales), self.scales[-1].strides, most_pixels)

    def pyramid(self, window: Ranges) -> list[Planes]:
        levels = self._kept.get(window)
        if levels is None:
            self._kept = {}
            pixels, shape, inside, _ = self.subject
            part = as_slices(window)
            mask = None if inside is None else inside[part]
            levels = build_pyramid(pixels[part], mask, self._tones, len(shape), self.scales)
            self._kept = {window: levels}
        return levels

    def features(self, points: Array, leeways: Array) -> Array:
        """Those at the ends of walks from some (z, y, x), as (points, features)."""
        tiles = self.tiles()
        if len(tiles) == 1:
            return self._features_in(tiles[0], points, leeways)
        features = np.empty((len(points), self._feature_count), np.float32)
        for tile in tiles:
            is_own = ((points >= corner_of(tile.core)) & (points < [side.stop for side in tile.core])).all(axis=1)
            if is_own.any():
                features[is_own] = self._features_in(tile, points[is_own] - corner_of(tile.window), leeways[is_own])
        return features

    def _features_in(self, tile: Tile, points: Array, leeways: Array) -> Array:
        levels, inside = self.pyramid(tile.window), self.subject.inside
        core = moved(tile.core, tile.window, -1)
        features = np.zeros((len(points), self._feature_count), np.float32)

        def fill(start: int, stop: int) -> None:
            starts = points[start:stop]
            ends = walked(levels[0], self.scales[0], len(self._tones.mix), core, starts, leeways[start:stop], start)
            if inside is not None:
                ends = np.where(inside[as_slices(tile.window)][tuple(ends.T)][:, None], ends, starts)
            add_features(levels, self.scales, ends, features[start:stop])

        in_bands(fill, count=len(points), pixels=_WORK_OF_FEATURE * features.size)
        return features
