"""From a batch's folders to its jobs."""

from argparse import Namespace
from pathlib import Path

from ..io.folders import by_stem, candidates, stem_of
from ..io.labels import label_format, picture_format
from .job import Job


def pair_files(options: Namespace, needs_scribbles: bool) -> tuple[list[Job], list[str]]:
    """The jobs, and a message for each file that has no single partner."""
    layers = {name: path for name in ("mask", "regions", "prior") if isinstance(path := getattr(options, name), Path)}
    folders = {"image": options.images, "scribbles": options.scribbles}
    folders = {name: path for name, path in folders.items() if path}
    folders |= {name: path for name, path in layers.items() if not path.is_file()}
    everything = {name: by_stem(folder) for name, folder in folders.items()}
    listings = {
        name: {stem: candidates(paths) for stem, paths in listing.items()} for name, listing in everything.items()
    }
    if not listings["image"]:
        raise ValueError(f"{options.images} holds no images")

    jobs = []
    problems = [
        f"cannot read {path}: its format is unknown"
        for stem, paths in everything["image"].items()
        for path in paths
        if path not in listings["image"][stem]
    ]
    for stem in sorted({*listings["image"], *listings.get("scribbles", ())}):
        found = {name: listing.get(stem, []) for name, listing in listings.items()}
        if not (needs_scribbles or found.get("scribbles")):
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


def _outputs(image: Path, options: Namespace) -> dict[str, Path]:
    folder, stem = options.output.absolute(), stem_of(image)
    picture = picture_format(image)
    outputs = {"labels": folder / f"{stem}.{options.format or label_format(image)}"}
    for name, suffix in (("overlay", picture), ("cutout", picture), ("coco", "json")):
        if getattr(options, name):
            outputs[name] = folder / name / f"{stem}.{suffix}"
    return outputs
