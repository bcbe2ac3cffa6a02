"""The semantic method beside the default and SAM. Each photo goes to all three in turn, so their times compare."""

from collections import defaultdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import skimage.data
from scipy import ndimage

import fastseg
from fastseg.arrays import Array

from .datasets import BACKGROUND, OBJECT, Case, load, read, rough_mask, tight_box
from .measure import once, timed
from .report import duration, figure, table
from .scores import dice, iou
from .trials import Trials
from .user import GOOD_ENOUGH, click_scores, clicks_needed

FUSED, SEMANTIC, SAM = "Fused", "Semantic", "SAM 2.1 tiny"
METHODS = {FUSED: "fused", SEMANTIC: "semantic"}
PHOTOS = "grabcut", "voc", "berkeley", "coco"
NEEDED = f"clicks to reach {GOOD_ENOUGH:.2f}"

Scores = dict[tuple[str, str], dict[str, list[float]]]
"""By task and set, and then by contestant."""

Times = dict[str, list[tuple[float, float]]]
"""For each step, the semantic method's time and SAM's, on each photo."""


class _Timed:
    """A canvas whose clicks are timed."""

    def __init__(self, canvas: fastseg.Canvas) -> None:
        self._canvas = canvas
        self.times: list[float] = []

    @property
    def labels(self) -> Array:
        return self._canvas.labels

    def stroke(self, *click: Any) -> None:
        self.times.append(once(self._canvas.stroke, *click))


def semantic(trials: Trials) -> str:
    scores: Scores = defaultdict(lambda: defaultdict(list))
    times: Times = defaultdict(list)
    _draw_example(trials.docs / "images")  # which also loads the model
    for name in PHOTOS:
        for case in load(trials.data, name, limit=trials.limit):
            _on_photo(name, case, _other_prompts(trials, name, case), scores, times)
    for name, score, background in (("graz", dice, None), ("nuclei", iou, BACKGROUND), ("ultrasound", iou, BACKGROUND)):
        for case in load(trials.data, name, limit=trials.limit):
            for contestant, method in METHODS.items():
                labels = fastseg.segment(case.image, case.scribbles, method=method, background=background)
                scores["its strokes", name][contestant].append(score(labels, case.truth))
    versions = f"PyTorch {version('torch')}, transformers {version('transformers')}."
    return "\n\n".join((_score_table(scores), _time_table(times), versions))


def _draw_example(folder: Path) -> None:
    """That of docs/semantic.md."""
    image = skimage.data.astronaut()
    click = np.zeros(image.shape[:2], np.uint8)
    click[330:335, 180:185] = 1  # blue, on an orange suit
    shown = ndimage.maximum_filter(click, 7)
    for method in METHODS.values():
        labels = fastseg.segment(image, click, method=method)
        fastseg.write_overlay(folder / f"click-{method}.jpg", image, labels, scribbles=shown)


def _other_prompts(trials: Trials, name: str, case: Case) -> dict[str, dict[str, Any]]:
    """The arguments of `segment` for each task but clicks."""
    if not case.scribbles.any():
        prior = rough_mask(trials.data, name, case)
        return {"a box": {"boxes": {OBJECT: tight_box(case.truth)}}, "a rough mask": {"prior": {OBJECT: prior}}}
    prompts = {"thin strokes": {"scribbles": case.scribbles}}
    for path in trials.data.glob(f"{name}/scribbles-detailed/{case.name}.*"):
        prompts["detailed strokes"] = {"scribbles": read(path)}
    return prompts


def _on_photo(name: str, case: Case, prompts: dict[str, dict[str, Any]], scores: Scores, times: Times) -> None:
    from .sam import Sam

    def note_clicks(contestant: str, canvas: Any) -> None:
        run = click_scores(canvas, case.truth)
        for task, score in (("one click", run[0]), ("three clicks", run[2]), (NEEDED, clicks_needed(run))):
            scores[task, name][contestant].append(score)

    for contestant, method in METHODS.items():
        segmenter, preparing = timed(fastseg.Segmenter, case.image, method=method)
        canvas = fastseg.Canvas(segmenter, background=BACKGROUND)
        note_clicks(contestant, clicked := _Timed(canvas))
        for task, given in prompts.items():
            scores[task, name][contestant].append(iou(segmenter.segment(**given), case.truth))
    afresh = once(segmenter.segment, canvas.scribbles)  # The semantic method came last.

    sam = Sam(case.image)
    note_clicks(SAM, sam)
    clicks = sam.decoding_times.copy()
    for task, given in prompts.items():
        if "scribbles" in given:
            scores[task, name][SAM].append(iou(sam.from_strokes(given["scribbles"]), case.truth))
        elif "boxes" in given:
            scores[task, name][SAM].append(iou(sam.from_box(given["boxes"][OBJECT]), case.truth))

    times["`Segmenter(image)`, against the encoder"].append((preparing, sam.encoding_time))
    times["A click on a `Canvas`, on average"].append((np.mean(clicked.times), np.mean(clicks)))
    times["The first click"].append((clicked.times[0], clicks[0]))
    times["A later click"].append((np.median(clicked.times[1:]), np.median(clicks[1:])))
    times["`Segmenter.segment`, from all the clicks"].append((afresh, np.median(clicks)))


def _score_table(scores: Scores) -> str:
    tasks = list(dict.fromkeys(task for task, _ in scores))
    rows = []
    for task, name in sorted(scores, key=lambda key: tasks.index(key[0])):
        means = {contestant: np.mean(own) for contestant, own in scores[task, name].items()}
        best = (min if task == NEEDED else max)(means, key=means.__getitem__)
        cells = {contestant: f"{mean:.{2 if task == NEEDED else 3}f}" for contestant, mean in means.items()}
        cells[best] = f"**{cells[best]}**"
        rows.append([f"`{name}`, {task}", *(cells.get(contestant, "") for contestant in (FUSED, SEMANTIC, SAM))])
    return table(["", FUSED, SEMANTIC, SAM], rows)


def _time_table(times: Times) -> str:
    rows = []
    for step, pairs in times.items():
        ours, theirs = np.transpose(pairs)
        ratio = f"{figure(np.median(theirs / ours))}×"
        rows.append([step, duration(np.median(ours)), duration(np.median(theirs)), ratio])
    return table(["", SEMANTIC, SAM, "speed-up"], rows)
