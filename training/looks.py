"""What a generated scene looks like: colours, textures, a lens and a sensor, and what spoils its range."""

import imagecodecs
import numpy as np
from scipy import ndimage

from fastseg.arrays import Array

from .chance import Chance
from .shapes import Space, blob, trace

_SOFT = 0.8  # a scene that bears this much blur bears JPEG too


def channel_count(chance: Chance) -> int:
    return chance.pick({1: 10, 3: 10, 2: 0.3, 5: 0.5})


def palette(chance: Chance, count: int, channels: int) -> tuple[Array, float]:
    """Colours from 0 to 1 that stand apart, and the least distance between two of them."""
    options = chance.uniform(0.05, 0.95, (2 + 2 * count, count, channels))
    gaps = np.linalg.norm(options[:, :, None] - options[:, None], axis=-1) + np.eye(count)
    least = gaps.min(axis=(1, 2)) / np.sqrt(channels)
    return options[least.argmax()].astype(np.float32), float(least.max())


def texture(chance: Chance, space: Space) -> Array:
    """Mottles, streaks or stripes of about unit spread."""
    grain = chance.scale(1.5, 12) / np.array(space.spacing)
    form = chance.pick({"mottles": 5, "streaks": 1.5, "stripes": 1})
    if form == "stripes":
        _, places = space.around(np.zeros(len(grain)), np.inf)
        phase = sum(at * np.float32(step) for at, step in zip(places, chance.direction(len(grain)), strict=True))
        return np.sin(phase * np.float32(2 / grain[-1])) * np.float32(1.4)
    return chance.field(space.shape, grain * (5 ** chance.uniform(0, 1, len(grain)) if form == "streaks" else 1))


def textured(chance: Chance, space: Space, image: Array, parts: Array, strength: float) -> Array:
    """Add up to two textures, which each part shows more or less of."""
    for _ in range(chance.pick({0: 3, 1: 2, 2: 1})):
        shown = chance.random(parts.max() + 1) * (chance.random(parts.max() + 1) < 0.7) * strength
        tint = chance.normal(1, 0.3, image.shape[-1]).astype(np.float32)
        image = image + (texture(chance, space) * shown.astype(np.float32)[parts])[..., None] * tint
    return image


def shaded(chance: Chance, space: Space, image: Array, strength: float) -> Array:
    if chance.happens(0.5):
        return image
    light = chance.field(space.shape, space.side * chance.uniform(0.5, 2) / np.array(space.spacing))
    return image + np.float32(chance.uniform(0, strength)) * light[..., None]


def blurred(space: Space, image: Array, width: float) -> Array:
    return ndimage.gaussian_filter(image, (*(width / np.array(space.spacing)), 0), truncate=3) if width else image


def recorded(chance: Chance, image: Array, noise: float) -> Array:
    """With the sensor's noise, in one of the forms that people keep images in."""
    if noise:
        image = image + np.float32(noise) * chance.noise(image.shape)
    form = chance.pick({np.uint8: 5, np.uint16: 1, np.float32: 3})
    if form is not np.float32:
        image = (image.clip(0, 1) * (255 if form is np.uint8 else 4095) + 0.5).astype(form)
    return image[..., 0] if image.shape[-1] == 1 else image


def photographed(
    chance: Chance, space: Space, image: Array, parts: Array, contrast: float, is_easy: bool, most_blur: float = 1.5
) -> Array:
    """Flat colours as a camera sees them. In an easy scene, all that it adds stays well under the `contrast`."""
    image = textured(chance, space, image, parts, contrast * (0.15 if is_easy else 0.9))
    image = shaded(chance, space, image, contrast * (0.28 if is_easy else 0.5))
    image = blurred(space, image, chance.uniform(0, most_blur) * (1 if is_easy else 2) * chance.happens(0.6))
    noise = chance.scale(0.015, 0.22) * chance.happens(0.9) if is_easy else chance.scale(0.05, 1)
    image = recorded(chance, image, contrast * noise)
    suits_jpeg = image.dtype == np.uint8 and len(space.shape) == 2 and image.shape[2:] in ((), (3,))
    if suits_jpeg and most_blur >= _SOFT and chance.happens(0.2):
        return imagecodecs.jpeg8_decode(imagecodecs.jpeg8_encode(np.ascontiguousarray(image), chance.count(80, 95)))
    return image


def with_extremes(chance: Chance, space: Space, image: Array, keep_clear: Array) -> Array:
    """Add padding, no-data, a speck, a scale bar or a sun, none of them on the pixels to `keep_clear`."""
    image = image.astype(np.float32)
    low, high = image.min(), image.max()
    for _ in range(chance.count(1, 2)):
        form = chance.pick({"padding": 3, "block": 3, "speck": 2, "bar": 1.5, "sun": 1.5})
        covered = _cover(chance, space, form) & ~keep_clear
        excess = (high - low) * chance.pick({chance.scale(1, 40): 5, chance.scale(40, 1e5): 2, 1e30: 0.5})
        is_dark = form == "padding" or (form in ("block", "bar") and chance.happens(0.5))
        image[covered] = low - excess if is_dark else high + excess
    return image


def _cover(chance: Chance, space: Space, form: str) -> Array:
    covered = np.zeros(space.shape, bool)
    if form == "padding":
        _, offsets = space.around(space.lengths / 2, np.inf)
        covered[...] = np.hypot(*offsets[-2:]) > space.side * chance.uniform(0.42, 0.6)
    elif form == "block":
        corner = chance.integers(2, size=len(space.shape)) * space.lengths
        covered[
            space.around(corner if chance.happens(0.6) else space.point(chance), space.side / chance.scale(3, 25))[0]
        ] = 1
    elif form == "bar":
        start = np.multiply(space.shape[-2:], (0.93, chance.uniform(0.05, 0.7)))
        covered[...] = trace(
            space.shape[-2:], np.array([start, start + np.array([0, space.side / 4])]), chance.count(2, 10)
        )
    else:
        radius = chance.uniform(1.2, 3) if form == "speck" else space.side * chance.uniform(0.02, 0.1)
        window, reach = blob(chance, space, space.point(chance), radius, 1, 0)
        covered[window] = reach < 1
    return covered
