"""Scenes of things that are alike, of which only a few are marked."""

import numpy as np

GROUND, SPOT = 1, 2


def iou(found, true):
    return np.count_nonzero(found & true) / np.count_nonzero(found | true)


def spots(shape=(96, 128), seed=0, channels=None, pitch=16, radius=4):
    """An image, its scribbles and where the spots are. Two of those are marked, and a line between them."""
    places = np.indices(shape)
    true = np.sqrt(((places % pitch - pitch // 2) ** 2).sum(axis=0)) <= radius
    image = 60 + 110 * true[..., None] * np.linspace(1, 0.4, channels or 1)
    image = (image + np.random.default_rng(seed).normal(0, 8, image.shape)).clip(0, 255).astype(np.uint8)
    scribbles = np.zeros(shape, np.uint8)
    sheet = scribbles[pitch // 2] if len(shape) == 3 else scribbles
    sheet[pitch // 2, : 2 * pitch] = np.where(true[(pitch // 2,) * (len(shape) - 1)][: 2 * pitch], SPOT, GROUND)
    sheet[pitch, : 3 * pitch] = GROUND
    return (image if channels else image[..., 0]), scribbles, true


def lines(contrast, noise, seed=0):
    """Lines one pixel wide in four directions, of which a bit of each is marked."""
    rows, columns = np.indices((160, 200))
    kinds = [rows % 53 == 20, columns % 61 == 30, (rows + columns) % 97 == 5, (rows - columns) % 89 == 7]
    true = np.any(kinds, axis=0)
    image = 0.5 + contrast * true + np.random.default_rng(seed).normal(0, noise, true.shape)
    scribbles = np.zeros(true.shape, np.uint8)
    scribbles[[8, 100], 40:160] = GROUND
    scribbles[true] = 0
    scribbles[:50, :70][true[:50, :70]] = SPOT
    return image, scribbles, true
