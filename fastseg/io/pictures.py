"""Writing a picture, with the colour profile and the resolution of the file that it came from."""

import struct
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Shape
from ..photos import at_depth
from .formats import extension, family_name
from .output import replacing
from .raster import CENTIMETRE, INCH, FilePath, Header, Resolution, Unusable

_PNG_HEADER = 33  # bytes, after which other chunks may come
_PER_METRE = {INCH: 1 / 0.0254, CENTIMETRE: 100}
_COLOUR_SPACE = slice(16, 20)  # in a profile


def channels_last(image: ArrayLike, shape: Shape) -> Array:
    pixels = np.asanyarray(image)
    if shape not in (pixels.shape, pixels.shape[:-1]):
        raise ValueError(f"image has shape {pixels.shape}, but labels {shape}; they must match, channels last")
    return pixels.reshape(*shape, -1)


def write_picture(path: FilePath, picture: Array, like: Header | None = None) -> None:
    """Write RGB or RGBA atomically, as deep as the format allows."""
    profile = like.profile if like else None
    space = (profile or b"")[_COLOUR_SPACE]
    if space == b"GRAY" and extension(path) != ".webp":
        picture = picture[..., ::3]  # and alpha
    elif space != b"RGB ":  # it describes other numbers than these
        profile = None
    with replacing(path) as draft:
        if family_name(path) == "tiff":
            _encode_tiff(draft, picture, profile, like)
        elif picture.ndim > 3:
            raise Unusable("that format cannot hold a volume; use .tif")
        else:
            encode = _encode_png if extension(path) == ".png" else _encode_by_pillow
            encode(draft, picture, profile, like.resolution if like else None)


def _encode_tiff(path: Path, picture: Array, profile: bytes | None, like: Header | None) -> None:
    import tifffile

    from .formats.tiff_geometry import plain_options

    tifffile.imwrite(
        path,
        picture,
        photometric="rgb" if picture.shape[-1] > 2 else "minisblack",
        extrasamples=["unassalpha"] if picture.shape[-1] != 3 else None,
        compression="zlib",
        iccprofile=profile,
        **plain_options(like),
    )


def _encode_png(path: Path, picture: Array, profile: bytes | None, resolution: Resolution | None) -> None:
    """Pillow writes no 16-bit colour, and imagecodecs no metadata."""
    from imagecodecs import PNG, png_encode
    from PIL.PngImagePlugin import putchunk

    samples = np.ascontiguousarray(picture if picture.dtype == np.uint8 else at_depth(picture, np.uint16))
    encoded = memoryview(
        png_encode(samples, level=1, strategy=PNG.STRATEGY.RLE, filter=PNG.FILTER.SUB)
    )  # as OpenCV does
    with path.open("wb") as file:
        file.write(encoded[:_PNG_HEADER])
        if profile:
            putchunk(file, b"iCCP", b"ICC Profile\0\0", zlib.compress(profile))
        if resolution and resolution.unit in _PER_METRE:
            across, down = (min(round(each * _PER_METRE[resolution.unit]), 2**31 - 1) for each in resolution[:2])
            putchunk(file, b"pHYs", struct.pack(">IIB", across, down, 1))
        file.write(encoded[_PNG_HEADER:])


def _encode_by_pillow(path: Path, picture: Array, profile: bytes | None, resolution: Resolution | None) -> None:
    from PIL import Image
    from PIL.ExifTags import Base as Tag

    exif = Image.Exif()
    exif.update(zip((Tag.XResolution, Tag.YResolution, Tag.ResolutionUnit), resolution or (), strict=False))
    image = Image.fromarray(at_depth(picture, np.uint8))
    image.save(path, quality=95, lossless=True, exact=True, icc_profile=profile, exif=exif if resolution else b"")
