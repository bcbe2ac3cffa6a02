"""The files that the editor was given: images, and their rough masks."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...editing.names import free_label
from ...io.folders import by_stem, is_series, key_of, only
from ...io.formats import FAMILIES, extension
from ...io.labels import likely_background
from ...io.priors import read_prior
from ...prompts.prior import Prior


class Item(NamedTuple):
    key: str
    image: Path
    prior: Path | None


def list_items(source: Path, priors: Path | None) -> tuple[list[Item], list[Path]]:
    """Those of a folder or the one of an image, and the files that are passed over."""
    source.stat()  # the system's own error is the best one for a missing path
    is_single = not source.is_dir() or is_series(source)
    found = {key_of(source): source} if is_single else {key: only(paths) for key, paths in by_stem(source).items()}
    images = {key: path for key, path in found.items() if is_single or path.is_dir() or extension(path) in FAMILIES}
    if not images:
        raise ValueError(f"{source} holds no images")
    rough = {} if priors is None else _priors_of(list(images), priors)
    items = [Item(key, path, rough.get(key)) for key, path in images.items()]
    return items, [path for key, path in found.items() if key not in images]


def _priors_of(keys: list[str], priors: Path) -> dict[str, Path]:
    if priors.is_file():
        return dict.fromkeys(keys, priors)
    listing = by_stem(priors)
    if listing.keys().isdisjoint(keys):
        raise ValueError(f"no file in {priors} is named as an image: rough masks pair with images by name")
    return {key: only(listing[key]) for key in keys if key in listing}


def rough_mask(item: Item, label: int | None, background: int) -> Prior | None:
    """A plain mask is of the first class. A label image keeps its labels, but for a ground that is not the editor's."""
    if item.prior is None:
        return None
    prior = read_prior(item.prior, label, like=item.image)
    if isinstance(prior, dict):
        [chance] = prior.values()
        is_hard = np.array_equal(chance, chance > 0)  # which takes a quarter of the time to save
        return {label or free_label({background}): chance > 0 if is_hard else chance}
    return prior if background in prior else np.where(prior == likely_background(prior), 0, prior)
