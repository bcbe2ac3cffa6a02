"""From a folder of labels or saved edits, and one of images, to what each image is labelled with."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..arrays import Array
from ..editing.canvas import Canvas
from ..editing.saved import read_saved
from ..io import read_image, read_scribbles
from ..io.folders import by_stem, is_readable, key_of
from ..io.formats import read_header
from ..io.raster import size_text


class Source(NamedTuple):
    image: Path
    labels: Array
    names: Mapping[int, str]
    background: int | None
    """The one that the saved edits state."""


def read_sources(labels: Path, images: Path, edits: Path) -> Iterator[Source]:
    photos, label_files = by_stem(images), by_stem(labels)
    saved_files = {key_of(path): path for path in edits.iterdir() if _is_saved(path)}
    stems = sorted({*label_files, *saved_files})
    if not stems:
        raise ValueError(f"{labels} holds no labels, and {edits} no saved edits")
    for stem in stems:
        if stem not in photos:
            raise ValueError(f"{saved_files.get(stem) or label_files[stem][0]} has no image in {images}")
        yield _read_source(
            _only(photos[stem]), _only(label_files[stem]) if stem in label_files else None, saved_files.get(stem)
        )


def _is_saved(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and not path.name.startswith(".")


def _only(paths: list[Path]) -> Path:
    first, *others = list(filter(is_readable, paths)) or paths
    if others:
        raise ValueError(f"{first} and {others[0]} share a name; rename one")
    return first


def _read_source(image: Path, labels_file: Path | None, saved_file: Path | None) -> Source:
    saved = read_saved(saved_file) if saved_file else None
    if labels_file:
        labels = read_scribbles(labels_file, like=image)
    else:  # format 1 has none
        assert saved and saved_file
        labels = Canvas.load(saved_file, read_image(image)).labels if saved.labels is None else saved.labels
    if labels.ndim != 2:
        raise ValueError(f"{labels_file or saved_file} is a volume, which these formats cannot hold")
    header = read_header(image)
    if labels.shape != (header.shape if header.names_axes else header.shape[:2]):
        sizes = f"{size_text(labels.shape)}, but {image} is {size_text(header.shape)}"
        raise ValueError(f"{labels_file or saved_file} is {sizes}")
    if saved is None:
        return Source(image, labels, {}, None)
    names = {label: name for label, name in saved.names.items() if name.strip() not in ("", f"Label {label}")}
    return Source(image, labels, names, saved.options.get("background"))
