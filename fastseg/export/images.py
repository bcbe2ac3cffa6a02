"""The images of a data set, in files that every trainer sees as fastseg did."""

import shutil
from pathlib import Path

from ..io import read_image
from ..io.folders import stem_of
from ..io.formats import extension, read_header
from ..io.output import replacing, same_file
from ..io.pictures import write_picture
from ..photos import as_photo, as_rgb

_WIDELY_READ = (".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff")


def is_plain(image: Path) -> bool:
    """Whether it can be copied, and need not become a PNG. Some loaders turn a photo upright, and some do not."""
    return extension(image) in _WIDELY_READ and read_header(image).is_upright


def exported_name(image: Path) -> str:
    return image.name if is_plain(image) else f"{stem_of(image)}.png"


def export_image(image: Path, target: Path) -> None:
    if same_file(image, target):
        return
    if is_plain(image):
        with replacing(target) as draft:
            shutil.copyfile(image, draft)
    else:
        pixels = read_image(image)
        write_picture(target, as_rgb(as_photo(pixels.reshape(*pixels.shape[:2], -1)[..., :3])), read_header(image))
