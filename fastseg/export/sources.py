"""From a folder of labels or saved edits, and one of images, to what each image is labelled with."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..arrays import Array, Shape
from ..editing.canvas import Canvas
from ..editing.names import chosen_names, labels_in
from ..editing.project import Project
from ..editing.saved import read_saved
from ..io import read_image
from ..io.folders import by_stem, key_of, only
from ..io.formats import read_header
from ..io.labels import as_labels
from ..io.layers import fitted, read_layer, reading
from ..io.raster import Header, Unusable, size_text, without_ones
from ..io.scribbles import find_marks
from ..io.scribbles.fringe import has_fringe
from ..io.scribbles.naming import Naming


class Source(NamedTuple):
    image: Path
    labels: Array
    names: Mapping[int, str]
    background: int | None
    """The one that the saved edits state."""


def read_sources(labels: Path, images: Path, edits: Path, naming: Naming, project: Project | None) -> Iterator[Source]:
    """An image of a `project` that has no object counts only once it is done."""
    photos, label_files = by_stem(images), by_stem(labels)
    saved_files = {key_of(path): path for path in edits.iterdir() if _is_saved(path)}
    stems = sorted({*label_files, *saved_files})
    if not stems:
        raise ValueError(f"{labels} holds no labels, and {edits} no saved edits")
    for stem in stems:
        if stem not in photos:
            raise ValueError(f"{saved_files.get(stem) or label_files[stem][0]} has no image in {images}")
        labels_file = only(label_files[stem]) if stem in label_files else None
        source = _read_source(only(photos[stem]), labels_file, saved_files.get(stem), naming)
        if project is None or stem in project.done or labels_in(source.labels) - {source.background}:
            yield source


def _is_saved(path: Path) -> bool:
    return path.suffix.lower() == ".npz" and not path.name.startswith(".")


def _read_labels(path: Path, image: Header, naming: Naming) -> Array:
    """Hard greys are labels even where scribbles would be paint, as in a mask that is mostly white."""
    raster = read_layer(path, image)
    with reading(path):
        if len(without_ones(raster.shape)) > 2:
            raise Unusable("it is a volume, which these formats cannot hold")
        raster, _ = fitted(raster, [(*_size(image), 1)])
        is_plain = not (raster.has_channels or raster.lossy) and raster.palette is None
        if is_plain and not has_fringe(as_labels(raster.pixels)):
            raster = replace(raster, verbatim=True)
        return find_marks(raster, None, naming)


def _size(image: Header) -> Shape:
    return image.shape if image.names_axes else image.shape[:2]


def _read_source(image: Path, labels_file: Path | None, saved_file: Path | None, naming: Naming) -> Source:
    header = read_header(image)
    if len(_size(header)) != 2:
        raise ValueError(f"{image} is a volume, which these formats cannot hold")
    saved = read_saved(saved_file) if saved_file else None
    if saved and saved.scribbles.shape != _size(header):
        raise ValueError(
            f"{saved_file} is {size_text(saved.scribbles.shape)}, but {image} is {size_text(_size(header))}"
        )
    if labels_file:
        labels = _read_labels(labels_file, header, naming)
    else:
        assert saved and saved_file
        # Format 1 holds no labels, and is solved afresh.
        labels = as_labels(Canvas.load(saved_file, read_image(image)).labels if saved.labels is None else saved.labels)
    if saved is None:
        return Source(image, labels, {}, None)
    return Source(image, labels, chosen_names(saved.names), saved.options.get("background"))
