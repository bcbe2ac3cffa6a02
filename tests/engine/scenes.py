"""Generated images with known answers."""

from importlib.util import find_spec

import numpy as np
from skimage import data, draw

from fastseg import methods

METHODS = list(methods.CORE)
PHOTO_METHODS = list(methods.METHODS) if find_spec("torch") and find_spec("transformers") else METHODS


def disc(shape, centre, radius):
    return (
        sum((axis - at) ** 2 for axis, at in zip(np.ogrid[tuple(map(slice, shape))], centre, strict=True)) <= radius**2
    )


def paint(truth, colours, noise=4.0, seed=0):
    clean = np.array(colours, float)[truth.astype(int)]
    return (clean + np.random.default_rng(seed).normal(0, noise, clean.shape)).clip(0, 255).astype(np.uint8)


def two_discs(shape=(150, 200)):
    """Returns an image, scribbles and the truth, in which 1 is the ground and 2 and 3 are discs."""
    truth = (1 + disc(shape, (75, 55), 35) + 2 * disc(shape, (70, 145), 28)).astype(np.uint8)
    scribbles = np.zeros_like(truth)
    scribbles[12, 20:180], scribbles[135, 20:180], scribbles[75, 40:70], scribbles[70, 135:155] = 1, 1, 2, 3
    return paint(truth, [(0, 0, 0), (60, 90, 60), (220, 60, 40), (50, 80, 220)]), scribbles, truth


def photo():
    """A real photo with model-labelled strokes: 2 on the cup, 1 on the table."""
    image = data.coffee()
    scribbles = np.zeros(image.shape[:2], np.uint8)
    for label, line in ((2, (60, 290, 330, 290)), (1, (30, 20, 370, 20)), (1, (20, 570, 380, 570))):
        scribbles[draw.line(*line)] = label
    return image, scribbles


def cells(size=512, across=10, radii=(8, 18), noise=15.0, brightness=(90, 160)):
    """Noisy cells with one dot each. In the truth, 0 is the ground."""
    rng, pitch = np.random.default_rng(0), size / across
    truth, scribbles = np.zeros((2, size, size), np.uint16)
    for label, at in enumerate(np.ndindex(across, across), 2):
        radius = rng.uniform(*radii)
        centre = (np.add(at, 0.5) * pitch + rng.uniform(-1, 1, 2) * (pitch / 2 - radius - 2)).round()
        truth[draw.disk(centre, radius)] = scribbles[draw.disk(centre, 2)] = label
    return paint(truth, [30, 30, *rng.uniform(*brightness, across**2)], noise), scribbles, truth


def iou(found, truth):
    return (found & truth).sum() / (found | truth).sum()
