"""What strokes were painted on."""

import numpy as np

from ...arrays import Array
from ..raster import Raster, Unusable
from .fringe import is_photo
from .painting import Painting, difference, sample

_LEAST_NOISE = 24


def find_painting(raster: Raster, photo: Array | None) -> Painting:
    """Find the ground that most of a file shows: transparent, black, white, or `photo`, channels last."""
    pixels, palette = as_8_bit(raster), raster.palette
    shape = (pixels[..., 0].size // pixels.shape[-2], pixels.shape[-2])
    pixels = np.ascontiguousarray(pixels).reshape(-1, pixels.shape[-1])
    photo = None if photo is None else photo.reshape(-1, photo.shape[-1])
    seen = _looked_up(sample(pixels), palette)
    if seen.shape[1] == 4:
        if _is_layer(seen, photo):
            return Painting(shape, pixels, np.zeros((1, 4), np.uint8), _LEAST_NOISE * raster.lossy, palette)
        seen = _on_white(seen)
        pixels, palette = (_on_white(pixels), None) if palette is None else (pixels, _on_white(palette))
    is_picture = is_photo(pixels[:, pixels.shape[1] // 2].reshape(shape), None if palette is None else palette.mean(1))

    median = np.median(seen, axis=0).astype(np.uint8)[None]
    is_grey_canvas = median.min() > 25 and np.ptp(median) < 10 and np.mean(seen == median) > 0.75
    is_paper = is_grey_canvas or median.min() > 230 or (raster.lossy and median.max() < 25)
    grounds = [np.zeros_like(median), median if is_paper else np.full_like(median, 255)]
    # A tone curve could be fitted to flat paint too, so it takes a picture to try one.
    if photo is not None and (photo.dtype == np.uint8 or is_picture):
        grounds.append(_as_copied(sample(photo), seen))
    misses = [difference(seen, ground).max(axis=1) for ground in grounds]
    best = int(np.argmin([np.minimum(miss, _LEAST_NOISE).mean() for miss in misses]))
    miss, on_photo = misses[best], best == 2
    if is_picture and np.mean(miss <= _LEAST_NOISE) < (0.4 if on_photo else 0.9):
        raise Unusable("it holds neither labels, nor strokes on a plain ground or on a copy of the image")
    is_exact = not raster.lossy and np.mean(miss == 0) >= 0.9 * np.mean(miss <= 3)
    noise = 0 if is_exact else _LEAST_NOISE + min(int(np.median(miss)), _LEAST_NOISE)
    if photo is None or not on_photo:
        return Painting(shape, pixels, grounds[best], noise, palette)
    if palette is not None:  # 256 colours miss a photo's rarer ones by far
        noise *= 2
    return Painting(shape, _looked_up(pixels, palette), _as_copied(photo, seen), noise)


def _looked_up(pixels: Array, palette: Array | None) -> Array:
    return pixels if palette is None else palette.take(pixels[:, 0], axis=0)


def as_8_bit(raster: Raster) -> Array:
    """Grey, RGB, RGBA or a palette's indices, channels last."""
    if raster.palette is not None:
        return raster.pixels[..., None]
    pixels = raster.pixels if raster.has_channels else raster.pixels[..., None]
    if pixels.shape[-1] - raster.has_alpha not in (1, 3):
        raise Unusable(f"it has {pixels.shape[-1]} channels, but scribbles are grey or RGB")
    if pixels.dtype != np.uint8:
        top = float(pixels.max())
        white = 1 if pixels.dtype.kind in "bf" and top <= 1 else 255 if top <= 255 else 65_535
        if pixels.dtype == np.uint16 and top > 255:
            pixels = pixels >> 8
        else:
            pixels = (pixels * np.float32(255 / white)).round().clip(0, 255)
        pixels = pixels.astype(np.uint8)
    if pixels.shape[-1] == 2:
        return np.stack([pixels[..., channel] for channel in (0, 0, 0, 1)], axis=-1)
    return pixels


def _is_layer(seen: Array, photo: Array | None) -> bool:
    """Whether a sample of RGBA is paint alone, rather than a copy of a photo with transparent parts."""
    if np.mean(seen[:, 3] < 8) < 0.05:
        return False
    opaque = seen[:, 3] == 255
    if photo is None or len(np.unique(seen[opaque, 1])) <= 32:
        return True
    colors = seen[opaque, :3]
    misses = difference(colors, _as_copied(sample(photo), seen[:, :3])[opaque]).max(axis=1)
    return photo.dtype != np.uint8 or bool(np.mean(misses <= 3) < 0.5)


def _on_white(pixels: Array) -> Array:
    colors = np.stack([pixels[:, channel] for channel in range(3)], axis=-1)
    clear = np.flatnonzero(pixels[:, 3] < 255)
    colors[clear] = (255 - (255 - colors[clear]) * (pixels[clear, 3:] / np.float32(255))).round()
    return colors


def _as_copied(photo: Array, seen: Array) -> Array:
    """Rows of the photo in the form of `seen`, a sample of its copy, whose tone curve another depth gets."""
    if photo.dtype == np.uint8 and photo.shape[1] == seen.shape[1]:
        return photo
    channels = [photo[:, index if photo.shape[1] >= 3 else 0] for index in range(seen.shape[1])]
    if photo.dtype != np.uint8:
        for index, values in enumerate(channels):
            known = sample(values).astype(float)
            groups = np.array_split(np.argsort(known), 128)
            curve = [(np.median(known[group]), np.median(seen[group, index])) for group in groups if len(group)]
            channels[index] = np.nan_to_num(np.interp(values, *np.transpose(curve))).round().astype(np.uint8)
    return np.stack(channels, axis=-1)
