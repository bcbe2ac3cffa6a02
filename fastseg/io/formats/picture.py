"""JPEG, PNG, WebP, BMP, GIF and AVIF, through Pillow."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError
from PIL.ExifTags import Base as Tag

from ...arrays import Array
from ...palette import display_color
from ..raster import CENTIMETRE, INCH, SIGNATURE, TURNED, UPRIGHT, Header, Raster, Resolution, Unusable, upright
from .pillow import opened

_LOSSY = ("JPEG", "MPO", "AVIF", "HEIF")
_ALBUMS = ("MPO", "HEIF")  # a phone's photo, with extras that are no animation
_PALETTE = bytes(sample for label in range(256) for sample in display_color(label))
_INVERTING = 255 - np.arange(256)[:, None]


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    try:
        with opened(path, ["JPEG", "PNG", "BMP", "GIF", "WEBP", "AVIF", *({"HEIF"} & Image.OPEN.keys())]) as image:
            yield image
    except UnidentifiedImageError:
        raise Unusable(
            "it is corrupt, or neither JPEG, PNG, WebP, BMP, GIF or AVIF, "
            "nor named .heic, .tif, .nii, .nii.gz, .nrrd, .mha, .dcm or .npy"
        ) from None


def read_header(path: Path) -> Header:
    with _open(path) as image:
        exif = Image.Image.getexif(image)  # PNG's own method would decode the pixels
        orientation = exif.get(Tag.Orientation)
        return Header(
            image.size if orientation in TURNED else image.size[::-1],
            len(image.getbands()),
            has_alpha=image.has_transparency_data,
            is_upright=orientation in UPRIGHT,
            resolution=_resolution(image.info, exif),
            profile=image.info.get("icc_profile"),
        )


def _resolution(info: dict[str, Any], exif: Image.Exif) -> Resolution | None:
    tags: Any = exif.get(Tag.XResolution), exif.get(Tag.YResolution), exif.get(Tag.ResolutionUnit, INCH)
    across, down, unit = (*info["dpi"], INCH) if "dpi" in info else tags
    if unit in (INCH, CENTIMETRE) and all(isinstance(each, Real) and 0 < float(each) < 1e9 for each in (across, down)):
        return Resolution(float(across), float(down), unit).upright(exif.get(Tag.Orientation))
    return None


def decode(path: Path) -> Raster:
    with _open(path) as image:
        if image.format == "PNG":
            with _open(path) as twin:
                twin.verify()  # decoding alone skips the checksums
        if image.format not in _ALBUMS and getattr(image, "is_animated", False):
            raise Unusable("it is an animation; save one frame, or a volume as TIFF")
        lossy = image.format in _LOSSY or (image.format == "WEBP" and not _is_lossless_webp(path))
        verbatim = image.info.get("Software") == SIGNATURE
        pixels, palette = _pixels(image, path)
        orientation = image.getexif().get(Tag.Orientation)
    has_channels = pixels.ndim == 3
    is_inverted = palette is not None and bool((palette[:, :3] == _INVERTING).all())  # as ImageJ saves its masks
    return Raster(
        upright(pixels, orientation, has_channels),
        has_channels,
        is_colour=has_channels,
        has_alpha=has_channels and pixels.shape[2] in (2, 4),
        palette=None if is_inverted else palette,
        lookup=np.invert if is_inverted else None,
        lossy=lossy,
        verbatim=verbatim,
    )


def _is_lossless_webp(path: Path) -> bool:
    return b"VP8L" in path.read_bytes()


def _pixels(image: Any, path: Path) -> tuple[Array, Array | None]:
    if image.format == "PNG" and image.mode in ("RGB", "RGBA") and ";16" in image.tile[0].args:
        import imagecodecs  # Pillow would cut these to 8 bits

        return imagecodecs.png_decode(path.read_bytes()), None
    if image.mode == "P" or (image.mode == "L" and "transparency" in image.info):
        pixels = np.asarray(image)
        swatches = image.crop((0, 0, 256, 1))
        swatches.putdata(range(256))
        return pixels, np.array(swatches.convert("RGBA"))[0]
    mode = {"1": "L", "CMYK": "RGB"}.get(image.mode, image.mode)
    if mode in ("L", "RGB") and "transparency" in image.info:
        mode += "A"
    return np.asarray(image if mode == image.mode else image.convert(mode)), None


def encode_labels(path: Path, labels: Array, like: Header | None) -> None:
    if labels.ndim != 2:
        raise Unusable("PNG cannot hold a volume; use .tif, .nii.gz or .npy")
    if (largest := int(labels.max())) > 65_535:
        raise Unusable(f"PNG holds labels up to 65535, and these reach {largest}; use .tif, .nii.gz or .npy")
    image = Image.fromarray(labels.astype(np.uint8 if largest <= 255 else np.uint16, copy=False))
    if largest <= 255:
        image.putpalette(_PALETTE)
    text = PngImagePlugin.PngInfo()
    text.add_text("Software", SIGNATURE)
    image.save(path, "PNG", pnginfo=text, compress_type=zlib.Z_RLE)
