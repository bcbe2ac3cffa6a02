"""Every public call, peer and kernel on one photo, under pytest-benchmark: `pytest benchmarks`."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from PIL import Image

import fastseg

from . import datasets, kernels, peers
from .datasets import BACKGROUND, OBJECT
from .mattes import band_around

PHOTO = datasets.builtin()[1]
GREY = replace(PHOTO, image=PHOTO.image.mean(axis=-1))
IMAGE, SCRIBBLES = PHOTO.image, PHOTO.scribbles
STROKE = [(300, 40), (330, 60)]

pytestmark = pytest.mark.filterwarnings("ignore")  # the random walker and the GMMs often stop short


def _segmenting(method):
    segmenter = partial(fastseg.Segmenter, IMAGE, method=method)
    return {
        f"segment, {method}": lambda: partial(fastseg.segment, IMAGE, SCRIBBLES, method=method),
        f"Segmenter, {method}": lambda: segmenter,
        f"Segmenter.segment, {method}": lambda: partial(segmenter().segment, SCRIBBLES),
        f"Segmenter.scores, {method}": lambda: partial(segmenter().scores, SCRIBBLES),
    }


def _canvas(undone=False):
    canvas = fastseg.Canvas(IMAGE, SCRIBBLES)
    canvas.stroke(STROKE, BACKGROUND)
    if undone:
        canvas.undo()
    return canvas


# Each entry sets up afresh and returns the call, so that a call may change its object.
CALLS = {
    **_segmenting("fused"),
    **_segmenting("atp"),
    **_segmenting("lgc"),
    "segment, a box": lambda: partial(fastseg.segment, IMAGE, None, boxes={OBJECT: PHOTO.box}),
    "segment, one label": lambda: partial(fastseg.segment, IMAGE, datasets.objects_only(PHOTO).scribbles),
    "segment, a prior": lambda: partial(fastseg.segment, IMAGE, prior=_canvas().labels[::8, ::8] == OBJECT),
    "outlines": lambda: partial(fastseg.outlines, _canvas().labels, 1),
    "Canvas": lambda: partial(fastseg.Canvas, IMAGE, SCRIBBLES),
    "Canvas.stroke": lambda: partial(_canvas(undone=True).stroke, STROKE, BACKGROUND),
    "Canvas.preview": lambda: partial(_canvas(undone=True).preview, STROKE, BACKGROUND),
    "Canvas.paint": lambda: partial(_canvas().paint, STROKE, OBJECT),
    "Canvas.mark": lambda: partial(_canvas(undone=True).mark, _canvas().scribbles),
    "Canvas.resolve": lambda: _canvas().resolve,
    "Canvas.scores": lambda: _canvas().scores,
    "Canvas.box": lambda: partial(_canvas().box, OBJECT, PHOTO.box),
    "Canvas.lock": lambda: partial(_canvas().lock, OBJECT),
    "Canvas.undo": lambda: _canvas().undo,
    "Canvas.redo": lambda: _canvas(undone=True).redo,
    "matte": lambda: partial(fastseg.matte, IMAGE, fastseg.segment(IMAGE, SCRIBBLES) == OBJECT),
    "cutout, from a trimap": lambda: partial(
        fastseg.cutout, IMAGE, band_around(fastseg.segment(IMAGE, SCRIBBLES) == OBJECT)
    ),
    "warmup, once compiled": lambda: fastseg.warmup,
}
FILE_CALLS = {
    "read_image": lambda folder, labels: fastseg.read_image(folder / "photo.jpg"),
    "read_scribbles": lambda folder, labels: fastseg.read_scribbles(folder / "scribbles.png", IMAGE),
    "read_prior": lambda folder, labels: fastseg.read_prior(folder / "scribbles.png"),
    "read_spacing": lambda folder, labels: fastseg.read_spacing(folder / "photo.jpg"),
    "write_labels": lambda folder, labels: fastseg.write_labels(folder / "labels.png", labels),
    "write_overlay": lambda folder, labels: fastseg.write_overlay(folder / "overlay.png", IMAGE, labels),
    "write_cutout": lambda folder, labels: fastseg.write_cutout(folder / "cutout.png", IMAGE, labels),
    "write_coco": lambda folder, labels: fastseg.write_coco(folder / "coco.json", labels),
}


@pytest.mark.benchmark(group="call")
@pytest.mark.parametrize("name", CALLS)
def test_call(benchmark, name):
    benchmark.pedantic(lambda call: call(), setup=lambda: ((CALLS[name](),), {}), rounds=9, warmup_rounds=1)


@pytest.mark.benchmark(group="call", max_time=0.1)
@pytest.mark.parametrize("name", FILE_CALLS)
def test_file_call(benchmark, name, tmp_path):
    Image.fromarray(IMAGE).save(tmp_path / "photo.jpg")
    Image.fromarray(SCRIBBLES).save(tmp_path / "scribbles.png")
    benchmark(FILE_CALLS[name], tmp_path, fastseg.segment(IMAGE, SCRIBBLES))


@pytest.mark.benchmark(group="peer")
@pytest.mark.parametrize("name", peers.PEERS)
def test_peer(benchmark, name):
    from_scratch = partial(peers.labels_by, peers.PEERS[name], GREY if name == peers.VOLUME_WATERSHED else PHOTO)
    with peers.best_threads():
        labels = benchmark.pedantic(from_scratch, rounds=9 if name == peers.WATERSHED else 2)
    assert {BACKGROUND, OBJECT} <= set(np.unique(labels))


@pytest.fixture(scope="module")
def recorded():
    """Each kernel's arguments from the first of these calls that reaches it."""
    many = datasets.scene(SCRIBBLES.shape, labels=20)
    calls = [
        *(set_up() for set_up in CALLS.values() if set_up() is not fastseg.warmup),
        partial(fastseg.segment, IMAGE / 255, SCRIBBLES, mask=GREY.image > 20),
        partial(fastseg.segment, many.image, many.scribbles),
        partial(fastseg.segment, IMAGE, SCRIBBLES, method=fastseg.ATP(transitions=np.ones((3, 3)))),
    ]
    arguments = {}
    for call in calls:
        arguments = kernels.record(call) | arguments
    return arguments


@pytest.mark.benchmark(group="kernel")
@pytest.mark.parametrize("name", sorted(kernels.KERNELS))
def test_kernel(benchmark, recorded, name):
    if name not in recorded:
        pytest.skip("timed as part of the kernels that call it")
    benchmark.pedantic(
        kernels.KERNELS[name], setup=lambda: (kernels.fresh(recorded[name]), {}), rounds=25, warmup_rounds=1
    )
