"""The marks that a simulated user makes on one part of a slice. Each function gives a mask."""

import cv2
import numpy as np
from skimage.morphology import skeletonize

from fastseg.arrays import Array, Shape

from .chance import Chance
from .shapes import trace

_STEP = 3  # pixels that the pen moves at a time


def depth_in(mask: Array, frame_counts: bool = True) -> Array:
    """How far each pixel lies inside a mask."""
    padded = np.pad(mask, 1, constant_values=not frame_counts).view(np.uint8)
    return np.minimum(cv2.distanceTransform(padded, cv2.DIST_L2, 5)[1:-1, 1:-1], max(mask.shape))


def disc(shape: Shape, centre: Array, radius: int) -> Array:
    return cv2.circle(np.zeros(shape, np.uint8), (int(centre[1]), int(centre[0])), radius, 1, -1).view(bool)


def deepest(depth: Array) -> Array:
    return np.array(np.unravel_index(depth.argmax(), depth.shape))


def click(chance: Chance, depth: Array, radius: int) -> Array:
    centre = deepest(depth) if chance.happens(0.6) else chance.pixel((depth / depth.max()) ** 4)
    return disc(depth.shape, centre, radius)


def sweep(chance: Chance, depth: Array, width: int, length: float, start: Array, margin: float) -> Array:
    """A straight or bent stroke through `start`, of up to `length`, that keeps `margin` from the outline."""
    steps = np.arange(1, length / 2 / _STEP + 1)
    bend = 0 if chance.happens(0.5) else chance.normal(0, 2) * _STEP / length
    options = []
    for heading in chance.uniform(0, np.pi, chance.count(1, 8)):
        halves = []
        for way in (-1, 1):
            angles = heading + way * bend * steps
            path = start + way * _STEP * np.cumsum(np.column_stack((np.sin(angles), np.cos(angles))), axis=0)
            inside = path.clip(0, np.subtract(depth.shape, 1))
            is_clear = (depth[tuple(inside.round().astype(int).T)] >= margin) & (inside == path).all(axis=1)
            halves.append(path[np.logical_and.accumulate(is_clear)])
        options.append(np.vstack((halves[0][::-1], start, halves[1])))
    return trace(depth.shape, max(options, key=len), width)


def lengthwise(chance: Chance, depth: Array, width: int) -> Array:
    """A stroke in the middle of a part, along some of its length."""
    rows, columns = np.nonzero(depth)
    y, x = np.ogrid[: depth.shape[0], : depth.shape[1]]
    off_centre = (y - rows.mean()) ** 2 / (rows.var() + 1) + (x - columns.mean()) ** 2 / (columns.var() + 1)
    start = chance.pixel((depth / depth.max()) ** 3 / (1 + off_centre) ** 3)
    margin = max(depth[tuple(start)] * chance.uniform(0.15, 0.6), 1)
    return sweep(chance, depth, width, max(depth.shape) * chance.scale(0.25, 0.9), start, margin)


def around(chance: Chance, image: Array, depth: Array, width: int, radius: float, count: int) -> Array:
    """Strokes on all sides of the objects, which have about this `radius`, given the `depth` in their ground.

    Each tends to lie on another kind of ground than those before it.
    """
    colours = cv2.blur(image.reshape(*depth.shape, -1)[..., :3].astype(np.float32), (9, 9)).reshape(*depth.shape, -1)
    marks = np.zeros(depth.shape, bool)
    usual = (radius + 0.05 * min(depth.shape)) * chance.uniform(0.25, 0.8)
    odds = np.exp(-np.square(2.5 * np.log((depth + 1e-3) / usual))) + 1e-12 * depth
    y, x = np.ogrid[: depth.shape[0], : depth.shape[1]]
    for _ in range(count):
        start = chance.pixel(odds)
        length = (radius + 0.08 * min(depth.shape)) * chance.uniform(0.7, 2)
        marks |= sweep(chance, depth, width, length, start, depth[tuple(start)] * chance.uniform(0.3, 0.8))
        odds *= np.square((y - start[0]) ** 2 + (x - start[1]) ** 2 + 1, dtype=float) / depth.size**2
        unlike = np.abs(colours - colours[tuple(start)]).mean(axis=-1, dtype=float)
        odds *= 0.05 + unlike / (unlike.mean() + 1e-30)
    return marks


def spine(chance: Chance, depth: Array, width: int) -> Array:
    """The deeper part of the skeleton."""
    middle = skeletonize(depth > 0) & (depth >= depth.max() * chance.uniform(0.15, 0.85))
    return cv2.dilate(middle.view(np.uint8), np.ones((width, width), np.uint8)).view(bool)


def contour(chance: Chance, inside: Array, width: int, share: float) -> Array:
    """A `share` of the longest outline of a mask."""
    outlines, _ = cv2.findContours(inside.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    if not outlines:
        return inside
    points = max(outlines, key=len)[:, 0, ::-1]
    return trace(
        inside.shape, np.roll(points, chance.integers(len(points)), 0)[: round(share * len(points)) + 1], width
    )


def dotted(chance: Chance, marks: Array) -> Array:
    """What is left of strokes when only some of the pen's positions are kept."""
    points = np.argwhere(marks)
    pitch = chance.scale(5, 25)
    _, first = np.unique((points // pitch) @ (marks.shape[1], 1), return_index=True)
    dots = np.zeros(marks.shape, np.uint8)
    dots[tuple(points[first].T)] = 1
    return cv2.dilate(dots, np.ones((chance.count(1, 4),) * 2, np.uint8)).view(bool)


def slip(chance: Chance, marks: Array, part: Array, width: int) -> Array:
    """A stroke that runs on from the `marks`, over the edge of their `part` and a few pixels beyond."""
    start = chance.pixel(marks)
    paths = []
    for _ in range(4):
        path = start + np.outer(np.arange(max(part.shape)), chance.direction())
        path = path[((path >= 0) & (path <= np.subtract(part.shape, 1))).all(axis=1)]
        is_outside = ~part[tuple(path.round().astype(int).T)]
        if is_outside.any():
            paths.append(path[: is_outside.argmax() + chance.count(1, 2 + min(part.shape) // 22)])
    return trace(part.shape, min(paths, key=len), width) if paths else marks
