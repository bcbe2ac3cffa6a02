"""Generated pictures. An easy one has an answer that nobody would doubt; a hard one is faint, noisy or cluttered."""

import numpy as np
from scipy import ndimage

from fastseg.arrays import Array

from . import looks, shapes
from .chance import Chance
from .shapes import Space
from .tasks import FIRST_OBJECT, GROUND, UNSCORED, Picture


def _picture(space: Space, image: Array, truth: Array, has_ground: bool = True) -> Picture:
    return Picture(image, truth.astype(np.uint16), space.spacing if len(space.shape) == 3 else None, has_ground)


def _objects(owner: Array) -> Array:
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
    return _picture(space, looks.photographed(chance, space, colours[parts], parts, contrast, is_easy), _objects(owner))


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
    return _picture(space, image, _objects(owner))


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
    truth = _objects(owner)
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
    return _picture(space, image, truth)


def walls(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A tissue of cells that all look the same, with thin walls between them."""
    owner = shapes.tiling(chance, space, chance.count(3, 40), chance.uniform(0, 0.1))
    wall = shapes.seams(owner, chance.count(1, 3))
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    parts = wall.astype(np.int32)
    image = looks.photographed(chance, space, colours[parts], parts, 0.6 * contrast, is_easy, most_blur=0.7)
    return _picture(space, image, np.where(wall, UNSCORED, owner + GROUND), has_ground=False)


def patches(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A space shared out between parts of different colour and texture."""
    parts = shapes.tiling(chance, space, chance.count(2, 12), chance.uniform(0, 0.25))
    colours, contrast = looks.palette(chance, parts.max() + 1, 3 if parts.max() > 3 else looks.channel_count(chance))
    image = looks.photographed(chance, space, colours[parts], parts, min(contrast, 0.5), is_easy, most_blur=3)
    return _picture(space, image, parts + GROUND, has_ground=False)


def horizon(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A sky that pales downwards, over a ground that darkens towards the corners. It may lie on its side."""
    height, width = space.shape
    skyline = chance.uniform(0.25, 0.8) + chance.uniform(0, 0.08) * chance.field((width,), width / chance.scale(1, 12))
    rows, columns = np.ogrid[0 : 1 : height * 1j, 0 : 1 : width * 1j]
    parts = (rows < skyline.clip(0.15, 0.85)).astype(np.int32)
    channels = chance.pick({1: 1, 3: 3})
    colours = np.array([chance.uniform(0.05, 0.3, channels), chance.uniform(0.4, 0.95, channels)], np.float32)
    fading = chance.uniform(0, 1) * np.hypot(rows - chance.uniform(0, 0.6), columns - 0.5) ** 2
    light = np.where(parts, 1 + chance.uniform(-0.3, 0.3) * rows, 1 - 1.1 * fading).astype(np.float32)
    for _ in range(chance.count(1, 4) * chance.happens(0.5)):
        shadow = shapes.figure(chance, space, space.point(chance), space.side * chance.uniform(0.1, 0.4))
        light[shadow & (parts == 0)] *= chance.uniform(0.2, 1.3)
    haze = (parts * rows / skyline.mean()).astype(np.float32)[..., None] * chance.uniform(0, 1) * chance.happens(0.7)
    image = colours[parts] * light[..., None] * (1 - haze) + haze * np.float32(chance.uniform(0.7, 1, channels))
    image = looks.photographed(chance, space, image, parts, 0.3, is_easy, most_blur=3)
    turns = chance.pick({0: 7, 1: 1, 2: 1, 3: 1})
    return _picture(space, np.rot90(image, turns), np.rot90(_objects(parts), turns).copy(), chance.happens(0.6))


def line(chance: Chance, space: Space, is_easy: bool) -> tuple[Picture, Array]:
    """A line one to three pixels wide, or now and then wider, and the points along it."""
    points = shapes.curve(chance, space)
    parts = shapes.trace(space.shape, points, chance.pick({1: 3, 2: 3, 3: 3, 5: 1, 8: 0.5})).astype(np.int32)
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    image = looks.photographed(chance, space, colours[parts], parts, 0.7 * contrast, is_easy, most_blur=0.4)
    return _picture(space, image, _objects(parts)), points


def specks(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """Objects of about ten pixels across, or smaller ones that stand for those in a larger picture."""
    radii = (chance.scale(3.5, 12) if is_easy else chance.scale(1.2, 4)) * np.ones(chance.count(1, 10))
    owner, _ = shapes.crowd(chance, space, shapes.scatter(chance, space, radii, 6), 1.4, 0.05)
    colours, contrast = looks.palette(chance, 2, looks.channel_count(chance))
    parts = np.minimum(owner, 1)
    image = looks.photographed(chance, space, colours[parts], parts, 0.6 * contrast, True, most_blur=0.7)
    return _picture(space, image, _objects(owner))


def body(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A scan of air, fat, muscle, bone and organs, one of which is wanted. In a hard one it may hardly show."""
    middle = space.lengths / 2
    _, offsets = space.around(middle + chance.normal(0, 0.05 * space.side, len(middle)), np.inf)
    bumps = chance.field(space.shape, 0.4 * space.side / np.array(space.spacing))
    reach = np.hypot(offsets[-2] * chance.uniform(0.9, 1.2), offsets[-1]) / (space.side * chance.uniform(0.4, 0.7))
    reach = reach * (1 + 0.04 * bumps)
    muscle = chance.uniform(30, 70)
    scan = np.select([reach > 1, reach > chance.uniform(0.55, 1)], [-1000, -100], muscle).astype(np.float32)
    if not is_easy:
        tissues = shapes.tiling(chance, space, chance.count(3, 12), 0.2)
        scan += chance.normal(0, chance.scale(3, 25), tissues.max() + 1).astype(np.float32)[tissues] * (reach < 1)
        scan[shapes.seams(tissues, chance.count(1, 4)) & (reach < 1)] -= chance.uniform(10, 150)
    for _ in range(chance.count(1, 9)):
        value = chance.pick({chance.uniform(300, 1500): 3, -900: 1, -100: 1, chance.uniform(0, 200): 4 * (not is_easy)})
        window, far = shapes.blob(chance, space, space.point(chance), space.side * chance.scale(0.03, 0.2), 4)
        scan[window][(far < 1) & (reach[window] < 0.9)] = value
    radius = space.side * chance.scale(0.08, 0.28)
    centre = middle + chance.normal(0, 0.07, len(middle)) * space.lengths
    window, far = shapes.blob(chance, space, centre, radius, 2)
    owner = np.zeros(space.shape, np.int32)
    owner[window] = (far < 1) & (reach[window] < 0.97)
    if not owner.any():
        return body(chance, space, is_easy)
    if not is_easy and chance.happens(0.5):  # it lies in a muscle, whose outline is far clearer than its own
        around, far = shapes.blob(chance, space, centre + chance.normal(0, 0.2 * radius, len(centre)), 1.9 * radius, 3)
        scan[around][(far < 1) & (reach[around] < 1)] = -100
        scan[around][(far < chance.uniform(0.6, 0.95)) & (reach[around] < 0.97)] = muscle
    noise = chance.scale(4, 25)
    contrast = (
        noise
        * (chance.scale(3, 15) if is_easy else chance.scale(0.1, 5))
        * chance.pick({1: 2, -1: 0.5 + (not is_easy)})
    )
    mottles = chance.field(space.shape, chance.scale(4, 25) / np.array(space.spacing)) * (not is_easy)
    scan = np.where(
        owner, muscle + contrast * (1 + chance.uniform(0, 0.4) * mottles), scan + chance.uniform(0, 8) * mottles
    )
    scan = looks.blurred(space, scan[..., None].astype(np.float32), chance.uniform(0, 1.2))[..., 0]
    scan += noise * chance.field(space.shape, chance.uniform(1, 2) / np.array(space.spacing))
    if chance.happens(0.3):
        scan[np.broadcast_to(reach > 1.1, scan.shape)] = chance.pick({-3024: 1, -2048: 1, -1024: 1})
    return _picture(space, scan.astype(np.int16), _objects(owner))


def speckle(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """An echo image: streaky layers that fade with depth, and a lesion with its shadow."""
    radius = space.side * chance.scale(0.08, 0.35)
    window, far = shapes.blob(chance, space, space.point(chance, 1.2 * radius), radius, 2, 0.2)
    owner = np.zeros(space.shape, np.int32)
    owner[window] = far < 1
    echo = np.ones(space.shape, np.float32)
    for grain in (0.02, 0.06, 0.25):
        echo *= np.exp(
            chance.uniform(0.05, 0.35)
            * chance.field(space.shape, space.side * grain * np.array([1, chance.scale(2, 7)]))
        )
    depth = np.linspace(0, 1, space.shape[0], dtype=np.float32)[:, None]
    echo *= np.exp(-chance.uniform(0, 3) * depth**2)
    echo = np.where(
        owner, np.sqrt(echo * echo[owner > 0].mean()) * chance.pick({chance.scale(0.15, 0.7): 6, 1.8: 1}), echo
    )
    behind = ndimage.gaussian_filter(owner.cumsum(axis=0) * (1.0 - owner) / (2 * radius), 0.15 * radius)
    echo *= np.exp(chance.uniform(-1.3, 0.6) * behind)
    echo = looks.blurred(space, echo[..., None].astype(np.float32), space.side * chance.uniform(0.003, 0.02))
    grains = chance.field(space.shape, chance.uniform(1, 2) * np.array([1, chance.uniform(1, 3)]))
    echo *= np.exp(np.float32(chance.uniform(0.05, 0.3)) * grains)[..., None]
    return _picture(space, looks.recorded(chance, echo / np.quantile(echo, 0.998), 0.01), _objects(owner))


def chambers(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """A core, the wall around it and a chamber beside that, among tissues of the same few shades."""
    (dark, bright), contrast = looks.palette(chance, 2, 1)
    parts = shapes.tiling(chance, space, chance.count(8, 40), 0.3)
    shades = chance.choice([-0.4, 0, 0, 1], parts.max() + 1) + chance.normal(0, 0.2, parts.max() + 1)
    shades = shades.astype(np.float32)[parts]
    radius = space.side * chance.uniform(0.1, 0.25)
    centre = space.lengths / 2 + chance.normal(0, 0.05, len(space.shape)) * space.lengths
    aside = np.append([0] * (len(centre) - 2), chance.direction()) * radius * chance.uniform(0.6, 1.1)
    truth = np.full(space.shape, GROUND)
    window, far = shapes.blob(chance, space, centre + aside, radius * chance.uniform(0.8, 1.2), 2)
    shades[window][far < chance.uniform(1, 1.5)] = chance.uniform(0.4, 1.2)
    shades[window][far < chance.uniform(0.9, 1.15)] = chance.uniform(0, 0.6)
    truth[window][far < 1], shades[window][far < 1] = FIRST_OBJECT, chance.uniform(0.6, 1.1)
    window, far = shapes.blob(chance, space, centre, radius, 1.3, 0.04)
    core = far < chance.uniform(0.55, 0.8)
    truth[window][far < 1], shades[window][far < 1] = FIRST_OBJECT + 1, 0
    truth[window][core], shades[window][core] = FIRST_OBJECT + 2, 1
    shades[window][core & (chance.field(core.shape, 4) > chance.uniform(0.8, 2.5))] = 0.2
    image = dark + shades[..., None] * (bright - dark)
    return _picture(space, looks.photographed(chance, space, image, truth, 0.25 * contrast, is_easy, 0.7), truth)
