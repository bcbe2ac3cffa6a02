"""The default method beyond strokes on photos: other fields, clicks, boxes, and scenes that must not fail."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import ndimage
from skimage import draw, segmentation

import fastseg
from fastseg.arrays import Array
from training import easy
from training.chance import Chance

from . import peers
from .datasets import BACKGROUND, OBJECT, Case, load, tight_box
from .report import table
from .scores import iou
from .trials import Trials
from .user import CLICK_RADIUS

EASY_SCENES = 200
EASY_SEED = 2**41  # far from those of the fit and the tests


def _default(case: Case) -> Array:
    boxes = {OBJECT: case.box} if case.box else None
    return fastseg.segment(case.image, case.scribbles, boxes=boxes, background=BACKGROUND, spacing=case.spacing)


def _gradient_watershed(case: Case) -> Array:
    grey = case.image.reshape(*case.scribbles.shape, -1).mean(axis=-1)
    return segmentation.watershed(ndimage.gaussian_gradient_magnitude(grey, 1), case.scribbles)


def _clicked(case: Case) -> Case:
    depth = ndimage.distance_transform_edt(np.pad(case.truth == OBJECT, 1))[1:-1, 1:-1]
    scribbles = np.zeros_like(case.scribbles)
    scribbles[draw.disk(np.unravel_index(depth.argmax(), depth.shape), CLICK_RADIUS + 1e-3, shape=depth.shape)] = OBJECT
    return replace(case, scribbles=scribbles)


def _boxed(case: Case) -> Case:
    return replace(case, box=tight_box(case.truth))


def fields(trials: Trials) -> str:
    """Mean IoU on micrographs and scans, and from one click or one box on photos."""
    assert trials.data
    watersheds = {
        peers.VOLUME_WATERSHED: _gradient_watershed,
        peers.WATERSHED: partial(peers.labels_by, peers.opencv_watershed),
    }
    rows = []
    for title, name, prompted, rivals in (
        ("`nuclei`, a dot in each", "nuclei", replace, watersheds),
        ("`ultrasound`", "ultrasound", replace, watersheds),
        ("`ct`", "ct", replace, {peers.VOLUME_WATERSHED: _gradient_watershed}),
        ("`berkeley`, one click", "berkeley", _clicked, {}),
        ("`coco`, one click", "coco", _clicked, {}),
        ("`berkeley`, a box", "berkeley", _boxed, {}),
        ("`coco`, a box", "coco", _boxed, {}),
    ):
        cases = [prompted(case) for case in load(trials.data, name, limit=trials.limit)]
        scores = {
            contestant: f"{np.mean([iou(solve(case), case.truth) for case in cases]):.3f}"
            for contestant, solve in {"Fused": _default, **rivals}.items()
        }
        rows.append([f"{title}, {len(cases)} cases", *(scores.get(own, "") for own in ("Fused", *watersheds))])
    return table(["", "Fused", *watersheds], rows)


def easy_scenes(trials: Trials) -> str:
    """How often the default method fails each kind of generated scene."""
    rows = []
    for kind, make in easy.KINDS.items():
        tasks = (make(Chance(EASY_SEED, index)) for index in range(trials.limit or EASY_SCENES))
        scores = np.array([task.score(task.solve()) for task in tasks])
        rows.append([kind, f"{scores.mean():.3f}", f"{(scores < easy.PASS_MARK).sum()} of {len(scores)}"])
    return table(["kind", "mean IoU", f"under {easy.PASS_MARK}"], rows)
