"""Generated medical scans: CT, ultrasound and the heart."""

import numpy as np
from scipy import ndimage

from . import looks, shapes
from .chance import Chance
from .scenes import as_picture, as_truth
from .shapes import Space
from .tasks import FIRST_OBJECT, GROUND, Picture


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
    contrast = noise * (chance.scale(3, 15) if is_easy else chance.scale(0.1, 5))
    contrast *= chance.pick({1: 2, -1: 0.5 + (not is_easy)})
    mottles = chance.field(space.shape, chance.scale(4, 25) / np.array(space.spacing)) * (not is_easy)
    organ = muscle + contrast * (1 + chance.uniform(0, 0.4) * mottles)
    scan = np.where(owner, organ, scan + chance.uniform(0, 8) * mottles)
    scan = looks.blurred(space, scan[..., None].astype(np.float32), chance.uniform(0, 1.2))[..., 0]
    scan += noise * chance.field(space.shape, chance.uniform(1, 2) / np.array(space.spacing))
    if chance.happens(0.3):
        scan[np.broadcast_to(reach > 1.1, scan.shape)] = chance.pick({-3024: 1, -2048: 1, -1024: 1})
    return as_picture(space, scan.astype(np.int16), as_truth(owner))


def speckle(chance: Chance, space: Space, is_easy: bool) -> Picture:
    """An echo image: streaky layers that fade with depth, and a lesion with its shadow."""
    radius = space.side * chance.scale(0.08, 0.35)
    window, far = shapes.blob(chance, space, space.point(chance, 1.2 * radius), radius, 2, 0.2)
    owner = np.zeros(space.shape, np.int32)
    owner[window] = far < 1
    echo = np.ones(space.shape, np.float32)
    for grain in (0.02, 0.06, 0.25):
        strength = chance.uniform(0.05, 0.35)
        echo *= np.exp(strength * chance.field(space.shape, space.side * grain * np.array([1, chance.scale(2, 7)])))
    depth = np.linspace(0, 1, space.shape[0], dtype=np.float32)[:, None]
    echo *= np.exp(-chance.uniform(0, 3) * depth**2)
    lesion = np.sqrt(echo * echo[owner > 0].mean()) * chance.pick({chance.scale(0.15, 0.7): 6, 1.8: 1})
    echo = np.where(owner, lesion, echo)
    behind = ndimage.gaussian_filter(owner.cumsum(axis=0) * (1.0 - owner) / (2 * radius), 0.15 * radius)
    echo *= np.exp(chance.uniform(-1.3, 0.6) * behind)
    echo = looks.blurred(space, echo[..., None].astype(np.float32), space.side * chance.uniform(0.003, 0.02))
    grains = chance.field(space.shape, chance.uniform(1, 2) * np.array([1, chance.uniform(1, 3)]))
    echo *= np.exp(np.float32(chance.uniform(0.05, 0.3)) * grains)[..., None]
    return as_picture(space, looks.recorded(chance, echo / np.quantile(echo, 0.998), 0.01), as_truth(owner))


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
    return as_picture(space, looks.photographed(chance, space, image, truth, 0.25 * contrast, is_easy, 0.7), truth)
