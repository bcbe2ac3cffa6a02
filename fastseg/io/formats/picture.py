"""JPEG, PNG, WebP, BMP and GIF, through Pillow."""

import threading
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from ...arrays import Array
from ...palette import display_color
from ..raster import SIGNATURE, Header, Raster, Unusable, upright

_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP")
_LIFTING = threading.Lock()
_PALETTE = bytes(sample for label in range(256) for sample in display_color(label))


@contextmanager
def _open(path: Path) -> Iterator[Any]:
    # Image.open would hold every format to Pillow's limit of 179 megapixels, in place of ours.
    from PIL import WebPImagePlugin  # noqa: F401

    Image.preinit()
    with path.open("rb") as file:
        start = file.read(16)
        file.seek(0)
        for opener, accepts in (Image.OPEN[name] for name in _FORMATS):
            if accepts and accepts(start):
                yield _past_pillows_limit(opener, file)
                return
    raise Unusable("it is corrupt, or not JPEG, PNG, WebP, BMP, GIF, or named .tif, .nii, .nii.gz or .npy")


def _past_pillows_limit(opener: Callable[..., Any], file: BinaryIO) -> Any:
    """Some openers check it themselves. It guards the whole process, so it is lifted only while it is in the way."""
    with suppress(Image.DecompressionBombError, Image.DecompressionBombWarning):
        return opener(file, file.name)
    file.seek(0)
    with _LIFTING:
        limit = Image.MAX_IMAGE_PIXELS
        try:
            Image.MAX_IMAGE_PIXELS = None
            return opener(file, file.name)
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def read_header(path: Path) -> Header:
    with _open(path) as image:
        return Header((image.height, image.width), len(image.getbands()))


def decode(path: Path) -> Raster:
    with _open(path) as image:
        if image.format == "PNG":
            with PngImagePlugin.PngImageFile(path) as twin:
                twin.verify()  # decoding alone skips the checksums
        if image.format != "MPO" and getattr(image, "is_animated", False):  # MPO: a phone photo with extras
            raise Unusable("it is an animation; save one frame, or a volume as TIFF")
        lossy = image.format in ("JPEG", "MPO") or (image.format == "WEBP" and not _is_lossless_webp(path))
        verbatim = image.info.get("Software") == SIGNATURE
        pixels, palette = _pixels(image, path)
        orientation = image.getexif().get(ExifTags.Base.Orientation)
    has_channels = pixels.ndim == 3
    has_alpha = has_channels and pixels.shape[2] in (2, 4)
    pixels = upright(pixels, orientation, has_channels)
    return Raster(pixels, has_channels, has_alpha, palette, lossy, verbatim)


def _is_lossless_webp(path: Path) -> bool:
    return b"VP8L" in path.read_bytes()


def _pixels(image: Any, path: Path) -> tuple[Array, Array | None]:
    if image.format == "PNG" and image.mode in ("RGB", "RGBA") and ";16" in image.tile[0].args:
        import imagecodecs  # Pillow would cut these to 8 bits

        return imagecodecs.png_decode(path.read_bytes()), None
    if image.mode == "P":
        pixels = np.asarray(image)
        swatches = image.crop((0, 0, 256, 1))
        swatches.putdata(range(256))
        return pixels, np.array(swatches.convert("RGBA"))[0]
    mode = {"1": "L", "CMYK": "RGB"}.get(image.mode, image.mode)
    if mode in ("L", "RGB") and image.info.get("transparency"):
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
