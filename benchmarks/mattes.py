"""Mattes beside PyMatting, and a large cut-out."""

from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

import numpy as np
import pymatting
from imagecodecs import PNG, png_encode
from PIL import Image
from scipy import ndimage

import fastseg
from fastseg.arrays import Array

from .datasets import OBJECT, large_photo
from .measure import once, peak_bytes, typical
from .report import duration, figure, table
from .trials import Trials

BAND = 10  # pixels on either side of a mask's edge, in the trimap that PyMatting gets for it
FAST_PNG = {"level": 1, "strategy": PNG.STRATEGY.RLE, "filter": PNG.FILTER.SUB}  # as `write_cutout` encodes


def peer_alpha(image: Array, trimap: Array) -> Array:
    return pymatting.estimate_alpha_cf(image / 255, trimap / 255)


def peer_cutout(image: Array, trimap: Array) -> Array:
    return pymatting.estimate_foreground_ml(image / 255, peer_alpha(image, trimap))


def band_around(mask: Array) -> Array:
    depth = np.maximum(ndimage.distance_transform_edt(mask), ndimage.distance_transform_edt(~mask))
    return np.where(depth <= BAND, 128, 255 * mask)


def error(alpha: Array, truth: Array) -> float:
    return float(np.abs(alpha - truth / 255).sum() / 1000)


def against_pymatting(folder: Path, limit: int | None) -> str:
    names = sorted(path.name for path in (folder / "images").iterdir())[:limit]

    def read(part: str, mode: str = "L") -> list[Array]:
        return [np.array(Image.open(folder / part / name).convert(mode)) for name in names]

    images, truths = read("images", "RGB"), read("truth")
    masks = [truth > 127 for truth in truths]
    starts = {
        "The trimap": (read("trimap"), read("trimap")),
        "The wide trimap": (read("trimap2"), read("trimap2")),
        "The true mask, made hard": (masks, list(map(band_around, masks))),
    }
    peer_cutout(images[0], starts["The trimap"][1][0])  # it compiles too
    rows = []
    for start, (own, peers) in starts.items():
        errors = [
            mean(map(error, map(matte, images, given), truths))
            for matte, given in ((fastseg.matte, own), (peer_alpha, peers))
        ]
        times = [
            (typical(fastseg.cutout, image, given), once(peer_cutout, image, trimap))
            for image, given, trimap in zip(images, own, peers, strict=True)
        ]
        ratio = median(theirs / ours for ours, theirs in times)
        durations = [duration(median(each)) for each in zip(*times, strict=True)]
        rows.append([start, *map(figure, errors), *durations, f"{figure(ratio)}×"])
    header = ["from", "error", "PyMatting's error", "alpha and colours", "PyMatting's time", "faster"]
    hard = figure(mean(map(error, masks, truths)))
    return f"{table(header, rows)}\n\nThe hard mask itself has an error of {hard}."


def large_cutout(data: Path | None) -> str:
    case = large_photo(data)
    labels = fastseg.segment(case.image, case.scribbles)
    mask = labels == OBJECT
    trimap = np.where(ndimage.maximum_filter(mask, 101) != ndimage.minimum_filter(mask, 101), 128, 255 * mask)
    encoding = typical(png_encode, fastseg.cutout(case.image, mask), **FAST_PNG)
    rows = []
    for name, given in (("a mask", mask), ("a trimap with a band of 100 pixels", trimap.astype(np.uint8))):
        seconds, held = typical(fastseg.cutout, case.image, given), peak_bytes(fastseg.cutout, case.image, given)
        rows.append([f"`cutout` from {name}", duration(seconds), figure(seconds / encoding), figure(held / mask.size)])
    with TemporaryDirectory() as folder:
        arguments = Path(folder, "cutout.png"), case.image, labels
        seconds, held = typical(fastseg.write_cutout, *arguments), peak_bytes(fastseg.write_cutout, *arguments)
    rows.append(["`write_cutout`", duration(seconds), figure(seconds / encoding), figure(held / mask.size)])
    return table([f"{mask.size / 1e6:.0f} MP", "time", "over encoding the PNG", "peak bytes a pixel"], rows)


def mattes(trials: Trials) -> str:
    assert trials.data
    return f"{against_pymatting(trials.data / 'mattes', trials.limit)}\n\n{large_cutout(trials.data)}"
