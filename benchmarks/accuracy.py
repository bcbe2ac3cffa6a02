"""Scores on the public sets."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import cv2
import numpy as np

import fastseg
from fastseg.arrays import Array
from fastseg.methods.fused import TERMS

from . import peers, plots, user
from .datasets import Case
from .report import Figure, check, figures, table
from .scores import iou
from .trials import (
    ACDC,
    ATP,
    BOX,
    DETAILED,
    FUSED,
    GRAZ,
    METHODS,
    NARROW_LGC,
    OBJECT_ALONE,
    TASKS,
    THIN,
    VOC,
    Task,
    Trials,
)

REQUIRED = {
    (FUSED, THIN): 0.87,
    (FUSED, DETAILED): 0.945,
    (FUSED, VOC): 0.69,
    (FUSED, GRAZ): 0.93,
    (FUSED, ACDC): 0.75,
    (FUSED, OBJECT_ALONE): 0.78,
    (FUSED, BOX): 0.875,
    (ATP, THIN): 0.64,
    (ATP, DETAILED): 0.75,
    (NARROW_LGC, THIN): 0.70,
    (NARROW_LGC, DETAILED): 0.77,
}
MOST_CORRECTIONS = {0.90: 2.5, 0.95: 5.5}  # to reach each IoU


def comparison(trials: Trials) -> str:
    """Every method and peer on every task that it takes."""
    cells: dict[str, dict[Task, str]] = defaultdict(dict)
    for task in TASKS:
        scores = {name: trials.results(task, name).score.mean() for name in (*METHODS, *task.peers)}
        for name, score in scores.items():
            check(f"{name}: {task.title}", score, least=REQUIRED.get((name, task), 0))
            cells[name][task] = f"**{score:.3f}**" if score == max(scores.values()) else f"{score:.3f}"
    thin = {name: trials.results(THIN, name) for name in (*METHODS, *THIN.peers)}
    plots.accuracy_against_time(thin, trials.docs / "images" / "accuracy-time.png")
    rows = [[name, *(own.get(task, "") for task in TASKS)] for name, own in cells.items()]
    return table(["", *(task.title for task in TASKS)], rows)


def steadiness(trials: Trials) -> str:
    """How the default answers corrections, needless strokes and enlarging."""
    return figures([*_corrections(trials), _locality(trials), _enlarged(trials)])


def terms(trials: Trials) -> str:
    """What the default method scores with each of its terms turned off."""

    def means(method: fastseg.Fused) -> Array:
        scores = [trials.results(task, method).score.mean() for task in TASKS]
        return np.array([*scores, trials.results(DETAILED, method).boundary.mean()])

    default = fastseg.Fused()
    rows = [["all terms", *(f"{score:.3f}" for score in means(default))]]
    for term in TERMS:
        gains = means(default) - means(replace(default, **{term: 0.0}))
        rows.append([f"`{term}`", *(f"{gain:+.3f}" for gain in gains)])
    return table(["", *(task.title for task in TASKS), "boundary F, detailed strokes"], rows)


def _default(case: Case) -> Callable[[Array], Array]:
    return fastseg.Segmenter(case.image).segment


def _watershed(case: Case, scribbles: Array) -> Array:
    return peers.labels_by(peers.opencv_watershed, replace(case, scribbles=scribbles))


def _corrections(trials: Trials) -> Iterator[Figure]:
    cases, goals = trials.cases(THIN), tuple(MOST_CORRECTIONS)
    ours = np.mean([user.corrections(_default(case), case, goals) for case in cases], axis=0)
    theirs = np.mean([user.corrections(partial(_watershed, case), case, goals) for case in cases], axis=0)
    for (goal, most), count, peer in zip(MOST_CORRECTIONS.items(), ours, theirs, strict=True):
        yield Figure(f"Corrections to reach IoU {goal:.2f}", count, f"{peers.WATERSHED}: {peer:.1f}", "", most=most)


def _locality(trials: Trials) -> Figure:
    shares = np.array([user.agreeing_changes(_default(case), case) for case in trials.cases(THIN)])
    what = "Agreeing strokes that change under 0.5% of the pixels"
    return Figure(what, 100 * np.mean(shares < 0.005), f"{shares.size} strokes", "%", least=95)


def _enlarged(trials: Trials) -> Figure:
    def enlarge(array: Any, interpolation: int = cv2.INTER_NEAREST) -> Array:
        return cv2.resize(array, None, fx=4, fy=4, interpolation=interpolation)

    enlarged = np.mean(
        [
            iou(
                fastseg.segment(enlarge(case.image, cv2.INTER_CUBIC), enlarge(case.scribbles)),
                enlarge(case.truth),
            )
            for case in trials.cases(THIN)
        ]
    )
    original = trials.results(THIN, FUSED).score.mean()
    what = "Change of IoU with photos and strokes enlarged 4× each way"
    return Figure(what, abs(enlarged - original), f"{original:.3f} to {enlarged:.3f}", "", most=0.01)
