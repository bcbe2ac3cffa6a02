"""Where things lie in a generated scene. All but the curves work in volumes too."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from fastseg.arrays import Array, Shape

from .chance import Chance

Window = tuple[slice, ...]

_MARGIN = 1.6  # of a blob's longest radius, which its window holds


@dataclass(frozen=True)
class Space:
    """A grid of pixels. Lengths are in units of the finest axis."""

    shape: Shape
    spacing: tuple[float, ...]

    @property
    def lengths(self) -> Array:
        return np.multiply(self.shape, self.spacing)

    @property
    def side(self) -> float:
        """The shorter side of a slice."""
        return float(self.lengths[-2:].min())

    def point(self, chance: Chance, margin: float = 0) -> Array:
        inset = np.minimum(margin, self.lengths / 2)
        return chance.uniform(inset, self.lengths - inset)

    def around(self, centre: Array, reach: float) -> tuple[Window, list[Array]]:
        """The window within `reach` of a point, and its pixels' offsets from it along each axis."""
        low = np.clip((centre - reach) / self.spacing, 0, np.subtract(self.shape, 1)).astype(int)
        high = np.clip((centre + reach) / self.spacing + 2, low + 1, self.shape).astype(int)
        window = tuple(map(slice, low, high))
        steps = zip(np.ogrid[window], self.spacing, centre, strict=True)
        return window, [(index * size - at).astype(np.float32) for index, size, at in steps]


def sheet(chance: Chance, least: int = 128, most: int = 640) -> Space:
    width = chance.scale(least, most)
    sides = round(width * chance.uniform(0.62, 1)), round(width)
    return Space(sides[::-1] if chance.happens(0.2) else sides, (1.0, 1.0))


def stack(chance: Chance) -> Space:
    width, thickness = round(chance.scale(56, 190)), 1.0 if chance.happens(0.25) else chance.scale(1.5, 8)
    slices = round(np.clip(width * chance.uniform(0.4, 1.2) / thickness, 8, 60))
    return Space((slices, round(width * chance.uniform(0.8, 1)), width), (thickness, 1.0, 1.0))


def blob(
    chance: Chance, space: Space, centre: Array, radius: float, stretch: float = 1.6, wobble: float = 0.15
) -> tuple[Window, Array]:
    """A window, and how far out its pixels lie in a rounded shape: 0 at the centre and 1 on the outline."""
    radii = radius * stretch ** chance.uniform(-0.5, 0.5, len(centre))
    window, offsets = space.around(centre, _MARGIN * radii.max())
    turn = np.linalg.qr(chance.normal(size=(len(centre),) * 2))[0] / radii[:, None]
    along = [sum(np.float32(share) * offset for share, offset in zip(row, offsets, strict=True)) for row in turn]
    reach = np.sqrt(sum(np.square(part) for part in along))
    bumps = chance.field(reach.shape, radius * chance.uniform(0.5, 1.5) / np.array(space.spacing))
    return window, reach * (1 + np.float32(chance.uniform(0, wobble)) * bumps.clip(-2, 2))


def figure(chance: Chance, space: Space, centre: Array, radius: float) -> Array:
    """The mask of a blob, a disc, a block, a star, a ring, or a body with limbs."""
    mask = np.zeros(space.shape, bool)
    form = chance.pick({"blob": 4, "disc": 1.5, "block": 1, "star": 1.5, "ring": 0.8 * (radius > 18), "limbs": 1})
    if form in ("block", "star"):
        window, offsets = space.around(centre, _MARGIN * radius)
        if form == "block":
            mask[window] = math.prod(np.abs(offset) < radius * chance.uniform(0.5, 1.1) for offset in offsets)
        else:
            wave = np.sin(chance.integers(2, 8) * np.arctan2(*offsets[-2:]) + chance.uniform(0, 7))
            mask[window] = np.sqrt(sum(offset**2 for offset in offsets)) < radius * (1 + chance.uniform(0, 0.4) * wave)
        return mask
    window, reach = blob(chance, space, centre, radius, *((1, 0) if form == "disc" else (chance.scale(1.2, 4), 0.2)))
    mask[window] = (reach < 1) & (reach >= (chance.uniform(0.3, 0.65) if form == "ring" else 0))
    for _ in range(chance.count(1, 4) if form == "limbs" else 0):
        window, reach = blob(chance, space, chance.pixel(mask) * space.spacing, radius * chance.uniform(0.3, 0.6), 6)
        mask[window] |= reach < 1
    return mask


def scatter(chance: Chance, space: Space, radii: Array, gap: float, huddle: float = 0) -> list[tuple[Array, float]]:
    """Centres and radii of as many balls as fit, at `gap` times the distance at which they would touch, or more.

    A share `huddle` of them lies at just that distance from an earlier one.
    """
    centres = np.empty((0, len(space.shape)))
    placed = np.empty(0)
    for radius in radii:
        for _ in range(12):
            centre = space.point(chance, 0.7 * radius)
            if len(placed) and chance.happens(huddle):
                other = chance.integers(len(placed))
                centre = centres[other] + chance.direction(len(centre)) * (placed[other] + radius) * gap * 1.001
            is_inside = (centre > 0).all() and (centre < space.lengths - space.spacing).all()
            if is_inside and (np.linalg.norm(centres - centre, axis=1) >= (placed + radius) * gap).all():
                centres, placed = np.vstack((centres, centre)), np.append(placed, radius)
                break
    return list(zip(centres, placed.tolist(), strict=True))


def crowd(
    chance: Chance, space: Space, balls: list[tuple[Array, float]], stretch: float, wobble: float
) -> tuple[Array, Array]:
    """Blobs that press against each other: each pixel's blob from 1 up or 0, and how far out it lies in the nearest."""
    owner, least = np.zeros(space.shape, np.int32), np.full(space.shape, np.inf, np.float32)
    for index, (centre, radius) in enumerate(balls, 1):
        window, reach = blob(chance, space, centre, radius, stretch, wobble)
        owner[window][(reach < 1) & (reach < least[window])] = index
        least[window] = np.minimum(least[window], reach)
    return owner, least


def tiling(chance: Chance, space: Space, count: int, warp: float) -> Array:
    """About `count` cells that fill the space, numbered from 0. `warp` bends their sides."""
    width = (space.lengths.prod() / count) ** (1 / len(space.shape))
    _, places = space.around(np.zeros(len(space.shape)), np.inf)
    bent = [at + np.float32(warp * width) * chance.field(space.shape, width / np.array(space.spacing)) for at in places]
    owner, least = np.zeros(space.shape, np.int32), np.full(space.shape, np.inf, np.float32)
    for index, (centre, _) in enumerate(scatter(chance, space, np.full(count, width / 4), 1)):
        square = sum((at - np.float32(middle)) ** 2 for at, middle in zip(bent, centre, strict=True))
        owner[square < least] = index
        np.minimum(least, square, out=least)
    return owner


def seams(parts: Array, thickness: int) -> Array:
    """The pixels along the boundaries between parts, as unbroken walls."""
    wall = np.zeros(parts.shape, bool)
    for axis in range(parts.ndim):
        for step in range(-(thickness // 2), (thickness + 1) // 2 + 1):
            wall |= parts != parts.take(np.arange(parts.shape[axis]) + step, axis, mode="clip")
    return wall


def curve(chance: Chance, space: Space) -> Array:
    """The (row, column) points of a straight or wavy line across much of a sheet."""
    heading = np.eye(2)[chance.integers(2)] if chance.happens(0.25) else chance.direction()
    along = np.linspace(-1, 1, 200) * chance.uniform(0.3, 0.7) * space.lengths.max()
    sway = np.sin(along / space.side * chance.uniform(2, 12) + chance.uniform(0, 7))
    sway *= 0 if chance.happens(0.3) else chance.uniform(0, 0.15) * space.side
    points = space.point(chance, 0.3 * space.side) + np.outer(along, heading) + np.outer(sway, heading[::-1] * (1, -1))
    outside = np.flatnonzero(((points < 0) | (points > space.lengths - 1)).any(axis=1))
    middle = len(points) // 2
    return points[outside[outside < middle].max(initial=-1) + 1 : outside[outside > middle].min(initial=len(points))]


def trace(shape: Shape, points: Array, width: int) -> Array:
    """The mask of a line through (row, column) points, `width` pixels wide."""
    mask = np.zeros(shape, np.uint8)
    corners = np.round(points[:, ::-1]).astype(np.int32)
    cv2.polylines(mask, [np.vstack((corners, corners[-1]))], False, 1)
    brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE if width > 2 else cv2.MORPH_RECT, (width, width))
    return cv2.dilate(mask, brush).view(bool)
