"""Work on a canvas: clicks, rough masks, and the time of a correction."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage

import fastseg
from fastseg.arrays import Array

from . import datasets, peers
from .datasets import BACKGROUND, OBJECT, Case, load, rough_mask
from .measure import once, typical
from .report import duration, figure, table
from .scores import iou
from .speed import solver_time
from .trials import THIN, Trials
from .user import BRUSH_RADIUS, CLICK_RADIUS, GOOD_ENOUGH, click_scores, clicks_needed, deepest_error, depths_in

SETBACK = 0.05
TIMED_CORRECTIONS = 3
DABS, FINISHED, DAMAGE = 30, 0.85, 0.02


def editing(trials: Trials) -> str:
    return "\n\n".join(part(trials) for part in (_clicks, _dabs, _rough_masks, _corrections, _standing_boxes))


def _clicks(trials: Trials) -> str:
    rows = []
    for name in ("grabcut", "berkeley", "coco", "voc"):
        cases = load(trials.data, name, limit=trials.limit)
        for local in (True, False):
            runs = [
                click_scores(fastseg.Canvas(case.image, background=BACKGROUND, local=local), case.truth)
                for case in cases
            ]
            needed = list(map(clicks_needed, runs))
            setbacks = np.concatenate([np.diff(run) < -SETBACK for run in runs])
            scores = (f"{np.mean([run[click] for run in runs]):.3f}" for click in (0, 2, 4))
            title = f"`{name}`" if local else f"`{name}`, `local=False`"
            rows.append([title, *scores, f"{np.mean(needed):.2f}", f"{setbacks.mean():.1%}"])
    return table(["clicks", "first", "third", "fifth", f"to reach {GOOD_ENOUGH:.2f}", "setbacks"], rows)


def _slice_scores(labels: Array, truth: Array) -> Array:
    """Each slice's IoU, with all objects as one."""
    found, true = (labels > BACKGROUND) & (truth > 0), truth > BACKGROUND
    return (found & true).sum(axis=(1, 2)) / np.maximum((found | true).sum(axis=(1, 2)), 1)


def _dabbed(case: Case, local: bool) -> tuple[float, int]:
    """The IoU after some dabs, each on the deepest error of any slice, and how many damaged a finished slice."""
    canvas, damaging = fastseg.Canvas(case.image, case.scribbles, spacing=case.spacing, local=local), 0
    for _ in range(DABS):
        depths = depths_in((canvas.labels != case.truth) & (case.truth > 0))
        point = np.unravel_index(depths.argmax(), depths.shape)
        before = _slice_scores(canvas.labels, case.truth)
        canvas.stroke([point], int(case.truth[point]), CLICK_RADIUS)
        damaging += ((before > FINISHED) & (_slice_scores(canvas.labels, case.truth) < before - DAMAGE)).any()
    return iou(canvas.labels, case.truth), damaging


def _dabs(trials: Trials) -> str:
    cases, rows = load(trials.data, "ct", limit=trials.limit), []
    for title, local in (("`ct`", True), ("`ct`, `local=False`", False)):
        scores, damaging = np.transpose([_dabbed(case, local) for case in cases])
        rows.append([title, f"{scores.mean():.3f}", f"{damaging.sum():.0f} of {DABS * len(cases)}"])
    return table([f"{DABS} dabs after the strokes", "IoU", "dabs that damaged a finished slice"], rows)


def _rough_masks(trials: Trials) -> str:
    rows = []
    for name in ("berkeley", "coco"):
        scores, times = [], []
        for case in load(trials.data, name, limit=trials.limit):
            chance = rough_mask(trials.data, name, case)
            snap = partial(fastseg.segment, case.image, prior={OBJECT: chance})
            solve, labels = peers.opencv_grabcut_rough(case, chance)
            times.append((typical(snap), once(solve)))
            scores.append([iou(own, case.truth) for own in (OBJECT * (chance > 0.5), snap(), labels())])
        ours, theirs = np.transpose(times)
        speeds = duration(np.median(ours)), duration(np.median(theirs)), f"{figure(np.median(theirs / ours))}×"
        rows.append([f"`{name}`", *(f"{score:.3f}" for score in np.mean(scores, axis=0)), *speeds])
    return table(["a rough mask", "as it is", "Fused", "GrabCut", "Fused's time", "GrabCut's", "speed-up"], rows)


def _correction_times(case: Case) -> Iterator[tuple[float, float, float]]:
    """For a few short strokes in turn, each on the deepest error: `preview`, `stroke`, and the watershed."""
    canvas = fastseg.Canvas(case.image, case.scribbles)
    for _ in range(TIMED_CORRECTIONS):
        point, label = deepest_error(canvas.labels, case.truth)
        stroke = [point, np.add(point, BRUSH_RADIUS)], label, BRUSH_RADIUS
        watershed = solver_time(peers.opencv_watershed, replace(case, scribbles=canvas.scribbles))
        strokes = [once(copy.copy(canvas).stroke, *stroke) for _ in range(5)]
        yield typical(canvas.preview, *stroke), float(np.median(strokes)), watershed
        canvas.stroke(*stroke)


def _corrections(trials: Trials) -> str:
    *ours, watershed = np.transpose([times for case in trials.cases(THIN) for times in _correction_times(case)])
    rows = [
        [name, duration(np.median(own)), duration(np.median(watershed)), f"{figure(np.median(watershed / own))}×"]
        for name, own in zip(("`Canvas.preview`", "`Canvas.stroke`"), ours, strict=True)
    ]
    return table(["a correction", "time", "`cv2.watershed`", "speed-up"], rows)


def _standing_boxes(trials: Trials) -> str:
    case = datasets.cells()
    windows = ndimage.find_objects(case.truth)[BACKGROUND:]
    boxes = {label: (y.start - 3, x.start - 3, y.stop + 3, x.stop + 3) for label, (y, x) in enumerate(windows, OBJECT)}
    top, left, bottom, right = boxes[OBJECT]
    ground = case.scribbles * (case.scribbles == BACKGROUND)
    rows = []
    for name, prompts in (("dots", {"scribbles": case.scribbles}), ("boxes", {"scribbles": ground, "boxes": boxes})):
        canvas = fastseg.Canvas(case.image, **prompts)
        edits = (
            partial(canvas.stroke, [(top, left), ((top + bottom) / 2, left + 12)], BACKGROUND),
            partial(canvas.box, OBJECT, (top, left, bottom, right + 2)),
        )
        times = [np.median([(once(edit), canvas.undo())[0] for _ in range(5)]) for edit in edits]
        rows.append([f"{len(boxes):,} {name}", *map(duration, times)])
    return table(["cells on 2048², with", "a correction", "a box"], rows)
