"""Generated pictures. An easy one has an answer that nobody would doubt; a hard one is faint, noisy or cluttered."""

import numpy as np
from scipy import ndimage

from fastseg.arrays import Array

from . import looks, shapes
from .chance import Chance
from .shapes import Space
from .tasks import GROUND, UNSCORED, Picture


def as_picture(space: Space, image: Array, truth: Array, has_ground: bool = True) -> Picture:
    return Picture(image, truth.astype(np.uint16), space.spacing if len(space.shape) == 3 else None, has_ground)


def as_truth(owner: Array) -> Array:
    """True labels, from a map that is 0 on the ground."""
    return owner + GROUND


def _grown(mask: Array, pixels: int) -> Array:
    return ndimage.maximum_filter(mask, 2 * pixels + 1)


def figures(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A few objects on a ground of one or more parts, beside things that nobody wants, some of them look-alikes."""
    wanted, grounds = chance.pick({1: 6, 2: 2, 3: 1, 5: 1}), chance.pick({1: 4, 2: 1, 3: 1})
    colours, contrast = looks.palette(chance, grounds + min(wanted, 3) + 1, looks.channel_count(chance))
    parts = shapes.tiling(chance, space, grounds, 0.1) if grounds > 1 else np.zeros(space.shape, np.int32)
    owner = np.zeros(space.shape, np.int32)
    for index in range(wanted):
        radius = max(space.side * chance.scale(0.05, 0.4 / np.sqrt(wanted)), 7)
        mask = shapes.figure(chance, space, space.point(chance, radius * chance.happens(0.8)), radius)
        mask &= ~_grown(owner > 0, 4) if index > 2 else owner == 0
        if mask.sum() > 0.3 * radius**mask.ndim / space.spacing[0] and ndimage.label(mask)[1] == 1:
            owner[mask] = index + 1
            parts[mask] = grounds + index % 3
    if not owner.any():
        return figures(chance, space, is_easy)
    is_clear = ~_grown(owner > 0, max(round(space.side * chance.uniform(0.02, 0.08)), 4))
    for _ in range(chance.count(1, 8) * chance.happens(0.45)):
        mask = shapes.figure(chance, space, space.point(chance), space.side * chance.scale(0.02, 0.2))
        is_alike = chance.happens(0.5)
        parts[mask & (is_clear if is_alike else owner == 0)] = grounds if is_alike else len(colours) - 1
    return as_picture(
        space, looks.photographed(chance, space, colours[parts], parts, contrast, is_easy), as_truth(owner)
    )


def cells(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """Many small objects of one kind, some of them far dimmer or smaller than the rest."""
    radius = chance.scale(4, max(space.side / 14, 5))
    radii = radius * np.exp(chance.normal(0, chance.uniform(0, 0.35), chance.count(2, 90)))
    is_dim = chance.random(len(radii)) < chance.uniform(0, 0.4)
    radii = np.maximum(radii * np.where(is_dim, chance.uniform(0.3, 1), 1), 3)
    balls = shapes.scatter(chance, space, radii, 1.5 if is_easy else chance.uniform(0.75, 1.3), chance.uniform(0, 0.5))
    owner, reach = shapes.crowd(chance, space, balls, chance.uniform(1, 1.5 if is_easy else 2.2), 0.08)
    dimmest = chance.scale(0.05, 0.6)
    brightness = np.where(is_dim, dimmest * chance.uniform(1, 1.5, len(radii)), chance.uniform(0.7, 1, len(radii)))
    stain = np.append(0, brightness).astype(np.float32)[owner]
    stain *= 1 - np.float32(chance.uniform(0, 0.15 if is_easy else 0.5)) * np.minimum(reach, 1) ** 2
    if not is_easy:
        stain *= 1 + np.float32(chance.uniform(0, 0.25)) * looks.texture(chance, space)
    (ground, full), contrast = looks.palette(chance, 2, looks.channel_count(chance))
    image = ground + stain[..., None] * (full - ground)
    contrast *= dimmest if is_dim.any() else 0.7
    image = looks.photographed(chance, space, image, np.minimum(owner, 1), contrast, is_easy, most_blur=0.8)
    return as_picture(space, image, as_truth(owner))


def touching(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """Look-alikes that touch, parted by their rims, by a thin wall, or only by a neck."""
    parting = chance.pick({"rim": 1, "wall": 1, "neck": 1})
    count = chance.count(2, 24)
    radius = space.side * chance.uniform(0.15, 0.36) / count ** (1 / len(space.shape))
    radii = max(radius, 7) * np.exp(chance.normal(0, chance.uniform(0, 0.25), count))
    gap = chance.uniform(*{"rim": (0.93, 1.02), "wall": (0.6, 0.95), "neck": (0.8, 0.97)}[parting])
    owner, reach = shapes.crowd(
        chance, space, shapes.scatter(chance, space, radii, gap, 0.9), chance.scale(1, 1.3), 0.04
    )
    truth = as_truth(owner)
    (ground, body, other), contrast = looks.palette(chance, 3, looks.channel_count(chance))
    tints = body + chance.normal(0, contrast * chance.uniform(0, 0.08), (count + 1, len(body))).astype(np.float32)
    image = np.where(owner[..., None] > 0, tints[owner], ground)
    if parting == "rim":
        # A rim is a shade of its object, and so is nearer to it than to the ground.
        away = np.sign((body - ground).sum()) * np.float32(contrast * chance.uniform(0.2, 0.7))
        image[(owner > 0) & (reach > chance.uniform(0.75, 0.93))] += away if chance.happens(0.7) else -0.4 * away
    elif parting == "wall":
        wall = shapes.seams(owner, chance.count(1, 3)) & (owner > 0)
        wall &= chance.happens(0.5) | ~_grown(owner == 0, 1) | shapes.seams(ndimage.maximum_filter(owner, 5), 5)
        image[wall], truth[wall] = ground if chance.happens(0.5) else other, UNSCORED
    image = looks.photographed(chance, space, image, np.minimum(owner, 1), contrast, is_easy, most_blur=0.8)
    return as_picture(space, image, truth)


def walls(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A tissue of cells that all look the same, with thin walls between them."""
    owner = shapes.tiling(chance, space, chance.count(3, 40), chance.uniform(0, 0.1))
    wall = shapes.seams(owner, chance.count(1, 3))
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    parts = wall.astype(np.int32)
    image = looks.photographed(chance, space, colours[parts], parts, 0.6 * contrast, is_easy, most_blur=0.7)
    return as_picture(space, image, np.where(wall, UNSCORED, owner + GROUND), has_ground=False)


def patches(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A space shared out between parts of different colour and texture."""
    parts = shapes.tiling(chance, space, chance.count(2, 12), chance.uniform(0, 0.25))
    colours, contrast = looks.palette(chance, parts.max() + 1, 3 if parts.max() > 3 else looks.channel_count(chance))
    image = looks.photographed(chance, space, colours[parts], parts, min(contrast, 0.5), is_easy, most_blur=3)
    return as_picture(space, image, parts + GROUND, has_ground=False)


def horizon(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A sky that pales downwards, over a ground that darkens towards the corners. It may lie on its side."""
    height, width = space.shape
    skyline = chance.uniform(0.25, 0.8) + chance.uniform(0, 0.08) * chance.field((width,), width / chance.scale(1, 12))
    rows, columns = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    parts = (rows < skyline.clip(0.15, 0.85)).astype(np.int32)
    channels = chance.pick({1: 1, 3: 3})
    colours = np.array([chance.uniform(0.05, 0.3, channels), chance.uniform(0.4, 0.95, channels)], np.float32)
    fading = chance.uniform(0, 1) * np.hypot(rows - chance.uniform(0, 0.6), columns - 0.5) ** 2
    sideways = 1 - chance.uniform(0, 0.9) * chance.happens(0.5) * (2 * columns - 1) ** 2
    light = np.where(parts, 1 + chance.uniform(-0.3, 0.3) * rows, (1 - 1.1 * fading) * sideways).astype(np.float32)
    for _ in range(chance.count(1, 4) * chance.happens(0.5)):
        shadow = shapes.figure(chance, space, space.point(chance), space.side * chance.uniform(0.1, 0.4))
        light[shadow & (parts == 0)] *= chance.uniform(0.2, 1.3)
    haze = (parts * rows / skyline.mean()).astype(np.float32)[..., None] * chance.uniform(0, 1) * chance.happens(0.7)
    image = colours[parts] * light[..., None] * (1 - haze) + haze * np.float32(chance.uniform(0.7, 1, channels))
    image = looks.photographed(chance, space, image, parts, 0.3, is_easy, most_blur=3)
    truth = as_truth(parts if chance.happens(0.35) else 1 - parts)  # either may be the object
    turns = chance.pick({0: 7, 1: 1, 2: 1, 3: 1})
    return as_picture(space, np.rot90(image, turns), np.rot90(truth, turns).copy(), chance.happens(0.75))


def line(chance: Chance, space: Space, is_easy: bool) -> tuple[Picture, Array]:
    """A line one to three pixels wide, or now and then wider, and the points along it."""
    points = shapes.curve(chance, space)
    parts = shapes.trace(space.shape, points, chance.pick({1: 3, 2: 3, 3: 3, 5: 1, 8: 0.5})).astype(np.int32)
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    image = looks.photographed(chance, space, colours[parts], parts, 0.7 * contrast, is_easy, most_blur=0.4)
    return as_picture(space, image, as_truth(parts)), points


def specks(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """Objects of about ten pixels across, or smaller ones that stand for those in a larger picture."""
    radii = (chance.scale(3.5, 12) if is_easy else chance.scale(1.2, 4)) * np.ones(chance.count(1, 10))
    owner, _ = shapes.crowd(chance, space, shapes.scatter(chance, space, radii, 6), 1.4, 0.05)
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    parts = np.minimum(owner, 1)
    image = looks.photographed(chance, space, colours[parts], parts, 0.6 * contrast, True, most_blur=0.7)
    return as_picture(space, image, as_truth(owner))
