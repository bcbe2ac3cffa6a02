"""Work on a canvas: clicks, rough masks, and the time of a correction."""

from functools import partial
from typing import Any

import numpy as np
from scipy import ndimage

import fastseg
from fastseg.arrays import Array

from . import datasets, peers
from .datasets import BACKGROUND, OBJECT, Case, load, rough_mask
from .measure import once, typical
from .report import Figure, duration, figure, figures, ratio, table
from .scores import iou
from .trials import Trials
from .user import CLICK_RADIUS, GOOD_ENOUGH, click_scores, clicks_needed, depths_in

SETBACK = 0.05
TIMED_DABS = 8
DABS, FINISHED, DAMAGE = 30, 0.85, 0.02


def editing(trials: Trials) -> str:
    times = figures([_corrections_in_volumes(trials), _standing_boxes()])
    return "\n\n".join((_clicks(trials), _dabs(trials), _rough_masks(trials), times))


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


def _dab_on(canvas: fastseg.Canvas, case: Case) -> tuple[Any, ...]:
    """The arguments of a stroke on the deepest error of any slice."""
    depths = depths_in((canvas.labels != case.truth) & (case.truth > 0))
    point = np.unravel_index(depths.argmax(), depths.shape)
    return [point], int(case.truth[point]), CLICK_RADIUS


def _dabbed(case: Case, local: bool) -> tuple[float, int]:
    """The IoU after some dabs, and how many damaged a finished slice."""
    canvas, damaging = fastseg.Canvas(case.image, case.scribbles, spacing=case.spacing, local=local), 0
    for _ in range(DABS):
        before = _slice_scores(canvas.labels, case.truth)
        canvas.stroke(*_dab_on(canvas, case))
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


def _standing_boxes() -> Figure:
    case = datasets.cells()
    windows = ndimage.find_objects(case.truth)[BACKGROUND:]
    boxes = {label: (y.start - 3, x.start - 3, y.stop + 3, x.stop + 3) for label, (y, x) in enumerate(windows, OBJECT)}
    top, left, bottom, _ = boxes[OBJECT]
    stroke = [(top, left), ((top + bottom) / 2, left + 12)], BACKGROUND
    ground, times = case.scribbles * (case.scribbles == BACKGROUND), []
    for canvas in (fastseg.Canvas(case.image, ground, boxes=boxes), fastseg.Canvas(case.image, case.scribbles)):
        times.append(np.median([(once(canvas.stroke, *stroke), canvas.undo())[0] for _ in range(9)]))
    return ratio("A stroke beside 1,000 boxes, over one beside 1,000 dots", *times, most=3)


def _corrections_in_volumes(trials: Trials) -> Figure:
    pairs = []
    for case in load(trials.data, "ct", limit=trials.limit):
        whole = typical(fastseg.segment, case.image, case.scribbles, spacing=case.spacing)
        canvas = fastseg.Canvas(case.image, case.scribbles, spacing=case.spacing)
        pairs += [(whole, once(canvas.stroke, *_dab_on(canvas, case))) for _ in range(TIMED_DABS)]
    whole, stroke = np.transpose(pairs)
    what = "A correction in `ct`, speed-up over `segment` of that volume"
    return ratio(what, np.median(whole), np.median(stroke), least=10)._replace(measured=np.median(whole / stroke))
