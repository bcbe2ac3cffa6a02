"""The pixel classifier beside scikit-image's forest: accuracy, time and memory."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

import fastseg
from fastseg.arrays import Array

from .datasets import OBJECT, Case, load, scene
from .measure import once, python
from .report import ROOT, duration, figure, table
from .scores import iou
from .trials import Trials

SETS = ("nuclei", "em", "vessels", "materials", "aerial")
TAUGHT = 3  # images, when the rest of a set is labelled without marks
SIDE = 512
VOLUME_SIDE = 1024
_REPEATS = 3  # of the forest, between each of which fastseg runs several times


def forest_features(image: Array) -> Array:
    features = multiscale_basic_features(image, sigma_min=1, sigma_max=8, channel_axis=-1 if image.ndim == 3 else None)
    return features.reshape(-1, features.shape[-1])


def forest_fit(features: list[Array], scribbles: list[Array]) -> RandomForestClassifier:
    marked = [own[marks.ravel() > 0] for own, marks in zip(features, scribbles, strict=True)]
    forest = RandomForestClassifier(50, max_depth=10, n_jobs=-1, random_state=0)
    return forest.fit(np.concatenate(marked), np.concatenate([marks[marks > 0] for marks in scribbles]))


def forest_stroke(features: Array, scribbles: Array) -> Array:
    labels = forest_fit([features], [scribbles]).predict(features).reshape(scribbles.shape)
    return np.where(scribbles > 0, scribbles, labels)


def forest(image: Array, scribbles: Array) -> Array:
    return forest_stroke(forest_features(image), scribbles)


def _cases(data: Path, name: str, limit: int | None) -> list[Case]:
    if name != "nuclei":
        return load(data, name, limit=limit)
    return [replace(case, truth=case.truth.clip(max=OBJECT)) for case in load(data, name, "scribbles-class", limit)]


def _accuracy(sets: dict[str, list[Case]]) -> str:
    rows = []
    for name, method in (("`classify`", fastseg.classify), ("the forest", forest), ("`segment`", fastseg.segment)):
        scores = ([iou(method(case.image, case.scribbles), case.truth) for case in own] for own in sets.values())
        means = list(map(np.mean, scores))
        rows.append([name, *(f"{mean:.3f}" for mean in (*means, np.mean(means)))])
    return table(["mean IoU", *(f"`{name}`" for name in sets), "all five"], rows)


def _transfer(sets: dict[str, list[Case]]) -> str:
    retinas = [case for case in sets["vessels"] if case.name.startswith("drive")]
    ours, theirs = ["`Classifier`"], ["the forest"]
    for cases in (sets["em"], retinas):
        images, scribbles = [case.image for case in cases[:TAUGHT]], [case.scribbles for case in cases[:TAUGHT]]
        classifier = fastseg.Classifier().fit(images, scribbles)
        trees = forest_fit(list(map(forest_features, images)), scribbles)
        scores = [
            (
                iou(classifier.predict(case.image), case.truth),
                iou(trees.predict(forest_features(case.image)).reshape(case.truth.shape), case.truth),
            )
            for case in cases[TAUGHT:]
        ]
        for row, own in zip((ours, theirs), np.mean(scores, axis=0), strict=True):
            row.append(f"{own:.3f}")
    return table([f"fitted on {TAUGHT} images, mean IoU of the rest", "`em`", "DRIVE retinas"], [ours, theirs])


def _squared(array: Array) -> Array:
    """Cropped or mirrored to SIDE²."""
    short = [(0, max(SIDE - extent, 0)) for extent in array.shape[:2]] + [(0, 0)] * (array.ndim - 2)
    return np.ascontiguousarray(np.pad(array, short, mode="symmetric")[:SIDE, :SIDE])


def _in_turns(ours: Callable[[], float], theirs: Callable[[], float]) -> list[str]:
    """Both median times, and their ratio."""
    own, peer = [], []
    for _ in range(_REPEATS):
        peer.append(theirs())
        own += [ours() for _ in range(7)]
    return [duration(median(own)), duration(median(peer)), f"{figure(median(peer) / median(own))}×"]


def _times(case: Case) -> list[str]:
    image, scribbles = _squared(case.image), _squared(case.scribbles)
    features, canvas = forest_features(image), fastseg.Canvas(image, scribbles, alike=True)

    def stroke() -> float:
        seconds = once(canvas.stroke, [(250, 200), (260, 260)], int(scribbles.max()), radius=1)
        canvas.undo()
        return seconds

    afresh = _in_turns(lambda: once(fastseg.classify, image, scribbles), lambda: once(forest, image, scribbles))
    return [*afresh, *_in_turns(stroke, lambda: once(forest_stroke, features, scribbles))]


def _speed(sets: dict[str, list[Case]]) -> str:
    header = [f"{SIDE}²", "`classify`", "the forest", "ratio", "a further stroke", "the forest", "ratio"]
    return table(header, ([f"`{name}`", *_times(cases[0])] for name, cases in sets.items()))


def _large() -> str:
    rows = []
    for kind, name in (("photo", "A photo of 24 MP"), ("zarr", f"A Zarr volume of {VOLUME_SIDE:,}³, to another")):
        with TemporaryDirectory() as folder:
            seconds, extra, workers = map(float, python("-m", "benchmarks.classes", kind, folder, cwd=ROOT).split())
        rows.append([name, duration(seconds), f"{workers:.0f}", f"{figure(extra / workers / 1e6)} MB"])
    return table(["`predict`", "time", "workers", "peak memory for each, beyond input and output"], rows)


def classes(trials: Trials) -> str:
    sets = {name: _cases(trials.data, name, trials.limit) for name in SETS}
    return "\n\n".join((_accuracy(sets), _transfer(sets), _speed(sets), _large()))


def _resident(field: str) -> int:
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) * 1024


def _print_cost(work: Callable[[], object], output_bytes: int, workers: int) -> None:
    """By the system's count, which only Linux lets a process start afresh."""
    Path("/proc/self/clear_refs").write_text("5")
    before = _resident("VmRSS")
    seconds = once(work)
    print(seconds, _resident("VmHWM") - before - output_bytes, workers)


def _measure_photo(_folder: Path) -> None:
    small, image = scene((400, 600), 4), scene((4000, 6000), 4).image
    classifier = fastseg.Classifier().fit(small.image, small.scribbles)
    classifier.predict(small.image)
    _print_cost(lambda: classifier.predict(image), image[..., 0].size, 1)


def _measure_zarr(folder: Path) -> None:
    import dask.array as da
    from dask.system import CPU_COUNT

    block = scene((128, 128, 128), 4)
    classifier = fastseg.Classifier().fit(block.image[:32], block.scribbles[:32])
    classifier.predict(block.image[:32])
    da.tile(da.from_array(block.image), (VOLUME_SIDE // 128,) * 3).to_zarr(folder / "image.zarr")
    volume = da.from_zarr(folder / "image.zarr")
    _print_cost(lambda: classifier.predict(volume).to_zarr(folder / "labels.zarr"), 0, CPU_COUNT)


if __name__ == "__main__":
    {"photo": _measure_photo, "zarr": _measure_zarr}[sys.argv[1]](Path(sys.argv[2]))
