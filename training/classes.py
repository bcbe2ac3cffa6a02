"""Scenes of classes, each of which shows in many places, and the few strokes that teach them."""

import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from scipy import ndimage
from skimage.morphology import skeletonize

import fastseg
from fastseg.arrays import Array

from . import looks, shapes, strokes
from .chance import Chance
from .photos import Album
from .shapes import Space
from .tasks import FIRST_OBJECT, GROUND, Picture, Task

_SCORED = 48  # scenes of each kind
_STROKES = 5  # for each class, and twice as many on the ground


def _rough(chance: Chance, space: Space, finest: float, coarsest: float) -> Array:
    """Noise of about unit spread, with bumps of all sizes between two."""
    grains = np.geomspace(finest, coarsest, 4)
    return np.sum([chance.field(space.shape, grain) for grain in grains], axis=0) / 2


def _dots(chance: Chance, space: Space, count: int, radius: float, stretch: float = 2) -> Array:
    """How far out each pixel lies in the nearest of some blobs."""
    radii = radius * np.exp(chance.normal(0, 0.3, count))
    return shapes.crowd(chance, space, [(space.point(chance), own) for own in radii], stretch, 0.15)[1]


def _branches(chance: Chance, space: Space, count: int, widest: float) -> Array:
    """The width of the wandering, forking line that each pixel lies on, or 0."""
    widths = np.zeros(space.shape, np.uint8)
    tips = [(space.point(chance), chance.uniform(0, 7), widest * chance.uniform(0.6, 1)) for _ in range(count)]
    while tips:
        start, heading, width = tips.pop()
        headings = heading + np.cumsum(chance.normal(0, 0.18, int(space.side * chance.uniform(0.02, 0.06)) + 2))
        points = start + 4 * np.cumsum(np.column_stack((np.sin(headings), np.cos(headings))), axis=0)
        line = shapes.trace(space.shape, np.vstack((start, points)), round(width))
        widths[line] = np.maximum(widths[line], round(width))
        for turn, share in ((0.3, 0.8), (-0.9, 0.45)):
            if width * share > 0.9:
                tips.append((points[-1], headings[-1] + turn * chance.normal(0, 1), width * share))
    return widths


def _picture(chance: Chance, space: Space, image: Array, classes: Array, noise: float) -> Picture:
    image = looks.blurred(space, image.reshape(*space.shape, -1).astype(np.float32), chance.uniform(0.5, 1.1))
    return Picture(looks.recorded(chance, image, noise), (classes + GROUND).astype(np.uint16))


def veins(chance: Chance) -> Picture:
    """Branching lines, the thinner the fainter, on an unevenly lit ground with spots."""
    space = shapes.sheet(chance, 400, 700)
    widths = _branches(chance, space, chance.count(4, 9), chance.uniform(4, 11))
    channels = chance.pick({1: 1, 3: 2})
    contrast = chance.scale(0.08, 0.3) * chance.pick({-1: 3, 1: 1})
    depth = np.sqrt(widths / widths.max()) * (1 + 0.25 * chance.field(space.shape, 60))
    depth += chance.uniform(0.04, 0.15) * _rough(chance, space, 3, 40)
    depth += chance.normal(0, 0.7) * ndimage.gaussian_filter(np.float32(_dots(chance, space, 4, 18) < 1), 5)
    light = 1 + 0.17 * chance.field(space.shape, space.side / 3)
    tint = np.stack([1 + 0.04 * chance.field(space.shape, space.side / 4) for _ in range(channels)], axis=-1)
    image = chance.uniform(0.2, 0.6, channels) * tint * light[..., None]
    image *= 1 + contrast * depth[..., None] * chance.uniform(0.3, 1.3, channels)
    return _picture(chance, space, image, widths > 0, abs(contrast) * chance.scale(0.02, 0.12))


def tissue(chance: Chance) -> Picture:
    """Grainy cells with walls. Some hold striped bodies with walls of their own, and some walls have thick patches."""
    space = shapes.sheet(chance, 380, 520)
    owner = shapes.tiling(chance, space, chance.count(25, 90), 0.25)
    wall = shapes.seams(owner, chance.count(2, 4)) | (shapes.seams(owner, 8) & (chance.field(space.shape, 25) > 0.8))
    reach = _dots(chance, space, chance.count(4, 10), chance.uniform(12, 26))
    patch = (_dots(chance, space, 8, 14) < 1) & shapes.seams(owner, 13) & (reach > 1.1)
    wall &= reach > 1.05
    dark = chance.normal(0, 0.06, owner.max() + 1)[owner] + chance.uniform(0.06, 0.14) * _rough(chance, space, 2, 12)
    dark += 0.3 * (abs(_dots(chance, space, 250, 3.5, 1.3) - 0.8) < 0.3)
    dark += np.where(reach < 1, chance.uniform(0.1, 0.35) + 0.08 * looks.texture(chance, space), 0)
    dark += 0.25 * (abs(reach - 0.95) < 0.07) + 0.3 * patch
    dark = np.where(wall, 0.45 + 0.1 * chance.field(space.shape, 20) + dark / 2, dark)
    classes = np.select([patch, reach < 1, ndimage.binary_dilation(wall, iterations=chance.count(1, 2))], [3, 2, 1])
    return _picture(chance, space, 0.78 - dark, classes, chance.scale(0.02, 0.08))


def grains(chance: Chance) -> Picture:
    """An etched surface: large and tiny grains of about one shade, with bright rims, in a matrix."""
    space = shapes.sheet(chance, 380, 520)
    large = _dots(chance, space, chance.count(15, 70), chance.uniform(12, 28)) < 1
    tiny = (_dots(chance, space, chance.count(80, 400), chance.uniform(1.8, 4)) < 1) & ~ndimage.maximum_filter(large, 9)
    solid = np.float32(large | tiny)
    rim = ndimage.gaussian_gradient_magnitude(solid, chance.uniform(1, 2.5))
    image = 0.45 + chance.normal(0, 0.13) * solid + chance.uniform(0, 0.3) * rim / rim.max()
    image += 0.03 * _rough(chance, space, 2, 15) * np.where(solid, *chance.uniform(0.2, 1.5, 2))
    image += 0.03 * chance.field(space.shape, space.side / 2)
    return _picture(chance, space, image, large + 2 * tiny, chance.scale(0.01, 0.08))


def strata(chance: Chance) -> Picture:
    """A cracked layer between others, which share its shades but not its texture."""
    space = shapes.sheet(chance, 400, 800)
    height = np.linspace(0, 1, space.shape[0])[:, None] + 0.015 * _rough(chance, space, 20, 150)
    layer = np.digitize(height, chance.uniform(0.25, 0.5) + np.array([0, chance.uniform(0.06, 0.25)]))
    image = np.zeros(space.shape)
    shade = chance.uniform(0.35, 0.6)
    for index in range(3):
        grain = chance.scale(4, 40) * np.array([1, chance.scale(1, 3)])
        own = shade + chance.normal(0, 0.07) + chance.scale(0.003, 0.03) * looks.texture(chance, space)
        own += chance.normal(0, 0.25) * (chance.field(space.shape, grain) > chance.uniform(0.3, 2.5))
        image = np.where(layer == index, own, image)
    cracks = _branches(chance, space, 14, 3) > 0
    image -= cracks * chance.uniform(0.08, 0.25) * (layer < 2)
    return _picture(chance, space, image, (layer == 1) * (1 + cracks), chance.scale(0.005, 0.04))


def land(chance: Chance, album: Album) -> Picture:
    """Plots of a few kinds, each cut from a photo, with roads and houses."""
    space = shapes.sheet(chance, 400, 700)
    plots = shapes.tiling(chance, space, chance.count(8, 30), 0.25)
    kinds = chance.count(2, 3)
    classes = (chance.integers(kinds + 2, size=plots.max() + 1) % (kinds + 1))[plots]
    classes[(_dots(chance, space, chance.count(10, 80), 11) < 1) & (classes == 0)] = kinds + 1
    classes[_branches(chance, space, 2, chance.uniform(7, 14)) > 3] = kinds + 2
    image = np.zeros((*space.shape, 3), np.uint8)
    for index in range(kinds + 3):
        cv2.copyTo(album.swatch(chance, space.shape, 3, 0.08), (classes == index).view(np.uint8), image)
    # As from the air: hazy, and no two plots quite alike.
    hazy = 0.2 + image / 400 + chance.normal(0, 0.04, (plots.max() + 1, 1))[plots]
    hazy += 0.05 * _rough(chance, space, 2, 30)[..., None]
    return _picture(chance, space, hazy, classes, 0.005)


def _as_one_class(picture: Picture) -> Picture:
    return Picture(picture.image, picture.truth.clip(max=FIRST_OBJECT))


def kinds(album: Album) -> dict[str, Callable[[Chance], Picture]]:
    return {
        "micrographs": lambda chance: _as_one_class(album.micrograph(chance)),
        "veins": veins,
        "tissue": tissue,
        "grains": grains,
        "strata": strata,
        "land": lambda chance: land(chance, album),
        "photos": lambda chance: _as_one_class(album.photo(chance)),
    }


def taught(chance: Chance, picture: Picture) -> Task:
    """A few strokes for each class: straight ones on the ground, and bits of the others' skeletons."""
    truth = picture.truth
    scribbles = np.zeros(truth.shape, np.uint8)
    width = chance.pick({1: 1, 2: 1, 3: 3})
    for label in np.unique(truth[truth > 0]):
        part = truth == label
        middle = part if label == GROUND else skeletonize(part)
        for _ in range(_STROKES * (1 + (label == GROUND)) if middle.any() else 0):
            start, reach = chance.pixel(middle), min(truth.shape) * chance.uniform(0.04, 0.1)
            if label == GROUND:
                line = shapes.trace(truth.shape, start + np.outer((-1, 1), reach * chance.direction()), 1)
            else:
                pieces, _ = ndimage.label(middle & strokes.disc(truth.shape, start, round(reach)), np.ones((3, 3)))
                line = pieces == pieces[tuple(start)]
            scribbles[ndimage.maximum_filter(line, width) & part] = label
    return Task(picture, truth, scribbles)


def main(folder: Path) -> None:
    """Print the classifier's mean IoU on each kind."""
    for seed, (name, make) in enumerate(kinds(Album(folder)).items()):
        scores = []
        for index in range(_SCORED):
            chance = Chance(seed, index)
            task = taught(chance, make(chance))
            scores.append(task.score(fastseg.classify(task.picture.image, task.scribbles)))
        print(f"{name}: {np.mean(scores):.3f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
