"""From a batch's folders to its jobs."""

import unicodedata
from argparse import Namespace
from pathlib import Path

from ..io.formats import FAMILIES, extension
from .job import Job

_LABEL_FORMATS = {"picture": "png", "tiff": "tif", "nifti": "nii.gz", "npy": "npy"}


def pair_files(options: Namespace) -> tuple[list[Job], list[str]]:
    """The jobs, and a message for each file that has no single partner."""
    layers = {name: path for name in ("mask", "regions", "prior") if isinstance(path := getattr(options, name), Path)}
    folders = {"image": options.images, "scribbles": options.scribbles}
    folders = {name: path for name, path in folders.items() if path}
    folders |= {name: path for name, path in layers.items() if not path.is_file()}
    listings = {name: _by_stem(folder) for name, folder in folders.items()}
    if not listings["image"]:
        raise ValueError(f"{options.images} holds no images")

    jobs, problems = [], []
    for stem in sorted({*listings["image"], *listings.get("scribbles", ())}):
        found = {name: listing.get(stem, []) for name, listing in listings.items()}
        if options.prior and not found.get("scribbles"):  # most rough masks need no correction
            found.pop("scribbles", None)
        if twins := next((paths for paths in found.values() if len(paths) > 1), None):
            problems.append(f"{' and '.join(map(str, twins))} share a name; rename one")
        elif missing := next((name for name, paths in found.items() if not paths), None):
            problems.append(f"{(found['image'] or found['scribbles'])[0]} has no {missing} in {folders[missing]}")
        else:
            # A cluster's workers have their own working folders.
            paths = {name: path.absolute() for name, path in (layers | {n: p[0] for n, p in found.items()}).items()}
            jobs.append(Job(outputs=_outputs(paths["image"], options), **paths))
    return jobs, problems


def _stem(path: Path) -> str:
    return path.name[: -len(extension(path))]


def _by_stem(folder: Path) -> dict[str, list[Path]]:
    listing: dict[str, list[Path]] = {}
    for path in sorted(folder.iterdir()):
        if extension(path) in FAMILIES and not path.name.startswith(".") and not path.is_dir():
            # macOS stores an accent apart from its letter, and other systems do not.
            listing.setdefault(unicodedata.normalize("NFC", _stem(path)), []).append(path)
    return listing


def _outputs(image: Path, options: Namespace) -> dict[str, Path]:
    folder, stem, family = options.output.absolute(), _stem(image), FAMILIES[extension(image)]
    picture = "png" if family == "picture" else "tif"
    outputs = {"labels": folder / f"{stem}.{options.format or _LABEL_FORMATS[family]}"}
    for name, suffix in (("overlay", picture), ("cutout", picture), ("coco", "json")):
        if getattr(options, name):
            outputs[name] = folder / name / f"{stem}.{suffix}"
    return outputs
