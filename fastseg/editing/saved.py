"""Saved canvases: NumPy `.npz` archives of plain arrays and one JSON text, with no pickles. See docs/canvas.md."""

import dataclasses
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Array, Shape
from ..checks import as_image, check_image, check_mask, spatial_layout
from ..io.archives import DAMAGE, write_archive
from ..io.output import check_output
from ..io.raster import FilePath
from ..methods import METHODS, method_class
from ..methods.base import Method
from ..prompts.prior import Prior
from ..regions.cells import pooled
from ..regions.levels import to_levels
from ..scene import OWN_REGIONS, Scene
from ..segmenter import Options, Segmenter
from ..weights import Weights

VERSION = 2

_THUMBNAIL_SIDE = 32
_ALIKE = 0.01  # of the range, within which two thumbnails are of one image. Decoders of JPEG differ by less
_ARRAY = "array"  # in the JSON text, {"array": name} stands for that member of the archive


class Saved(NamedTuple):
    """What a file holds. Format 1 has only the fields that have no default."""

    scribbles: Array
    boxes: Mapping[int, Any]
    names: dict[int, str]
    options: dict[str, Any]  # of `Canvas`, with the method as `_describe_method` gives it
    prior: Prior | None = None
    labels: Array | None = None
    painted: Array | None = None
    locked: tuple[int, ...] = ()
    locked_slices: Mapping[int, tuple[int, ...]] = {}
    thumbnail: Array | None = None
    is_drawn: bool = True  # False from an editor that showed only what it was given


def write_saved(path: FilePath, saved: Saved) -> None:
    check_output(path, [".npz"])  # by which the editors and the exports know it
    arrays: dict[str, Any] = {}
    contents = json.dumps(_packed(saved._asdict(), "", arrays))
    write_archive(path, {"fastseg_session_version": VERSION, "contents": contents, **arrays})


def read_saved(path: FilePath) -> Saved:
    name = os.fspath(path)
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file) as archive:
            version = archive["fastseg_session_version"].item()
            if version == 1:
                return _from_format_1(archive)
            if version == VERSION:
                return Saved(**_unpacked(json.loads(archive["contents"].item()), archive))
    except DAMAGE as error:
        raise ValueError(f"{name!r} is damaged, or is not from Canvas.save or Editor.save: {error}") from error
    raise ValueError(f"{name!r} is a version {version} file, but this fastseg reads up to {VERSION}: upgrade it")


def _from_format_1(archive: Mapping[str, Array]) -> Saved:
    return Saved(
        scribbles=archive["scribbles"],
        boxes={label: tuple(box) for label, *box in archive["boxes"].tolist()},
        names=dict(zip(archive["labels"].tolist(), archive["names"].tolist(), strict=True)),
        options={"background": next(iter(archive["background"].tolist()), None)},
    )


def _packed(value: Any, name: str, arrays: dict[str, Any]) -> Any:
    """A value for JSON. Its arrays go into `arrays`, each under the path of keys that leads to it."""
    if isinstance(value, np.ndarray):
        arrays[name] = value
        return {_ARRAY: name}
    if isinstance(value, Mapping):
        return {str(key): _packed(own, f"{name}.{key}".lstrip("."), arrays) for key, own in value.items()}
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(value: Any, archive: Mapping[str, Array]) -> Any:
    if not isinstance(value, dict):
        return value
    if _ARRAY in value:
        return archive[value[_ARRAY]]
    return {int(key) if key.lstrip("-").isdigit() else key: _unpacked(own, archive) for key, own in value.items()}


def options_of(scene: Scene) -> dict[str, Any]:
    """The options that give this scene again."""
    grid, regions = scene.grid, scene.asked_regions
    return {
        "method": _describe_method(scene.method),
        "regions": grid.regions.reshape(scene.shape) if regions == OWN_REGIONS else regions,
        "background": scene.background,
        "channel_axis": scene.channel_axis,
        "spacing": scene.spacing[-len(scene.shape) :],
        "mask": grid.mask.reshape(scene.shape) if grid.mask.size else None,
    }


def options_for(saved: Saved, image: ArrayLike | Segmenter, given: dict[str, Any]) -> dict[str, Any]:
    """The saved options, but for those `given` and those that a `Segmenter` has fixed."""
    fixed = Options.__annotations__.keys() - {"background"} if isinstance(image, Segmenter) else set()
    options = {name: own for name, own in saved.options.items() if name not in given and name not in fixed}
    if not isinstance(image, Segmenter) and not _fits(options.get("channel_axis"), image, saved.scribbles.shape):
        options.pop("channel_axis", None)  # the same picture may come in another layout
    if "method" in options:
        options["method"] = _method_described(options["method"])
    return options | given


def _fits(channel_axis: Any, image: ArrayLike, shape: Shape) -> bool:
    """Whether the image has pixels of this `shape` if its channels lie along that axis."""
    own = as_image(image).shape
    return len(own) == len(shape) + 1 and spatial_layout(own, channel_axis, shape)[0] == shape


def _describe_method(method: Method) -> dict[str, Any]:
    """Its name and the settings that are not its defaults. A method that has no name is only named by its class."""
    name = next((name for name in METHODS if type(method) is method_class(name)), None)
    if name is None:
        return {"class": type(method).__qualname__}
    settings = _changed_fields(method)
    if "weights" in settings:
        settings["weights"] = _changed_fields(settings["weights"])
    return {"name": name, "settings": settings}


def _method_described(description: Mapping[str, Any]) -> Method:
    if "class" in description:
        raise ValueError(f"it was made with your own method, a {description['class']}: pass that as method")
    settings = dict(description["settings"])
    if "weights" in settings:  # which come and go between releases
        known = {field.name for field in dataclasses.fields(Weights)}
        settings["weights"] = Weights(**{name: own for name, own in settings["weights"].items() if name in known})
    return method_class(description["name"])(**settings)


def _changed_fields(settings: Any) -> dict[str, Any]:
    fields = dataclasses.fields(settings) if dataclasses.is_dataclass(settings) else ()
    saved = [own for own in fields if own.metadata.get("saved", True)]
    return {own.name: getattr(settings, own.name) for own in saved if getattr(settings, own.name) != own.default}


def thumbnail_of(levels: Array) -> Array:
    """Means over a coarse grid, as (channel, z, y, x) from 0 to 1. No dtype, layout or gain changes it."""
    deep, tall, wide = (-(-extent // _THUMBNAIL_SIDE) for extent in levels.shape[:3])
    return pooled(levels, (deep, tall, wide)) / np.iinfo(levels.dtype).max


def check_image_of(saved: Saved, image: ArrayLike | Segmenter, options: Mapping[str, Any]) -> None:
    """Refuse any image but the one that a file was made for. Format 1 tells only its shape."""
    wanted = saved.scribbles.shape
    if isinstance(image, Segmenter):
        shape, axis = image.scene.shape, None
    else:
        shape, axis = spatial_layout(as_image(image).shape, options.get("channel_axis", "auto"), wanted)
    if shape != wanted:
        raise ValueError(f"it was made for another image, whose pixels have shape {wanted} and not {shape}")
    if saved.thumbnail is None:
        return
    if isinstance(image, Segmenter):
        levels = image.scene.grid.levels
    else:
        pixels, _ = check_image(image, axis)
        levels = to_levels(np.asarray(pixels), check_mask(saved.options["mask"], pixels, shape))
    own = thumbnail_of(levels)
    if own.shape != saved.thumbnail.shape or np.abs(own - saved.thumbnail).max() > _ALIKE:
        raise ValueError("it was made for another image of the same size")
