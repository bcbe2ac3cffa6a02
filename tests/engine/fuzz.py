"""Random cases held to the promises: `NUMBA_BOUNDSCHECK=1 python tests/engine/fuzz.py FIRST STOP`."""

import pickle
import sys
import warnings

import numpy as np
from numba.core import event
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import fastseg


def relaid(rng, array):
    """The same values, laid out differently in memory, and perhaps read-only."""
    form = [array.copy(), np.asfortranarray(array), np.flip(np.flip(array).copy()), array.repeat(2, 0)[::2]][
        rng.integers(4)
    ]
    form.flags.writeable = bool(rng.integers(2))
    return form


def random_case(rng):
    longest = rng.choice([2, 9, 30, 330], p=[0.15, 0.45, 0.39, 0.01])
    shape = tuple(rng.integers(1, longest + 1, 2 if longest > 30 else rng.integers(2, 4)).tolist())
    channels = rng.choice([1, 1, 2, 3, 3, 5])
    noise = ndimage.gaussian_filter(rng.random((*shape, channels)), rng.choice([0, 1, 3]), axes=range(len(shape)))
    image = ((noise - noise.min()) / (np.ptp(noise) + 1e-9) * rng.choice([0, 1.9, 4, 127])).astype(int)
    marked = rng.random(shape) < rng.choice([0.002, 0.02, 0.3, 1])
    marked.flat[rng.integers(marked.size)] = True
    scribbles = rng.choice(rng.permutation(100)[: rng.choice([1, 2, 2, 3, 12])] + 1, shape) * marked
    options = {"method": str(rng.choice(["fused", "lgc", "atp"], p=[0.7, 0.25, 0.05])), "channel_axis": -1}
    options["regions"] = [None, None, None, "pixels", int(rng.integers(1, 99)), rng.integers(-2, 5, shape)][
        rng.integers(6)
    ]
    options["background"] = [None, None, 0, int(scribbles.max()), 120][rng.integers(5)]
    options["spacing"] = rng.choice([0.3, 1, 6.5, 900], len(shape)) if rng.random() < 0.3 else None
    mask = np.ones(shape, bool)
    if rng.random() < 0.35:
        mask = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 2, 20])) > 0
        mask.flat[rng.choice(np.flatnonzero(marked))] = True
    boxes = {}
    for label in rng.choice([101, 102, scribbles.max()], rng.choice([0, 0, 0, 1, 2])):
        low = rng.integers(shape)
        boxes[int(label)] = (*low.tolist(), *(low + 1 + rng.integers(shape)).tolist())
    return image, scribbles, boxes, {**options, "mask": mask}


def check(seed):
    rng = np.random.default_rng(seed)
    image, scribbles, boxes, options = random_case(rng)
    if options["method"] == "atp" and seed % 2:
        chances = np.random.default_rng(seed).choice([0, 0.5, 1, 1], (103, 103))
        options["method"] = fastseg.ATP(transitions=chances * chances.T)
    mask, scribbles = options["mask"], scribbles.astype(rng.choice(["u1", "i1", "u2", ">i4", "i8", "f8"]))
    given = relaid(rng, image.astype(rng.choice(["u1", "i1", "u2", ">u2", "i4", "f2", "f4", "f8"])))
    marks = relaid(rng, scribbles)
    segmenter = fastseg.Segmenter(given, **options)
    labels, scores = segmenter.segment(marks, boxes=boxes), segmenter.scores(marks, boxes=boxes)

    assert (labels.dtype, labels.shape) == (scribbles.dtype, scribbles.shape)
    assert_array_equal(labels[(scribbles > 0) | ~mask], (scribbles * mask)[(scribbles > 0) | ~mask])
    present = {*scribbles[mask].tolist(), *boxes} - {0}
    background = options["background"]
    against_zero = (len(present) == 1 if background is None else background not in present) or present == set(boxes)
    planes = sorted(present | ({0} if against_zero or not mask.all() else set()))
    assert_array_equal(np.take(planes, scores.argmax(axis=0)), labels)
    assert len(scores) == len(planes) and scores.min() >= 0
    assert_allclose(scores.sum(axis=0), 1, atol=1e-4)
    for label, box in boxes.items():
        stray = (labels == label) & (scribbles != label)
        stray[tuple(map(slice, box[: mask.ndim], box[mask.ndim :]))] = False
        assert not stray.any()
    if not boxes:
        islands = ndimage.label(mask)[0]
        reached = np.isin(islands, islands[scribbles > 0]) & mask
        assert not labels[~reached].any()
        assert against_zero or labels[reached].all()

    assert_array_equal(given, image)
    assert_array_equal(marks, scribbles)
    other = np.where(mask[..., None], image * rng.choice([1e-9, 0.37, 3e7]), np.nan)
    again = pickle.loads(pickle.dumps(fastseg.Segmenter(other, **options))).segment(marks, boxes=boxes)
    assert (again == labels).mean() >= 0.995

    label = rng.choice([0, 1, int(scribbles.max())])
    stroke = rng.uniform(-2, np.add(mask.shape, 2), (2, mask.ndim)), label, rng.uniform(0, 5)
    for local in (False, True):
        canvas = fastseg.Canvas(given, marks, boxes=boxes, local=local, **options)
        canvas.stroke(*stroke)
        is_marked = (canvas.scribbles > 0) & mask
        assert_array_equal(canvas.labels[is_marked], canvas.scribbles[is_marked])
        if is_marked.any() and not local:
            assert_array_equal(canvas.labels, segmenter.segment(canvas.scribbles, boxes=boxes))
        canvas.undo()
        assert_array_equal(canvas.labels, labels)
    if seed % 3 == 1:
        check_classes(given, marks, mask, options)
    if seed % 3 == 0:
        check_prior(rng, segmenter, marks, boxes, mask)
    check_cutout(rng)


def check_classes(image, marks, mask, options):
    is_marked = (marks > 0) & mask
    if not is_marked.any():
        return
    options = {name: own for name, own in options.items() if name not in ("method", "regions")}
    canvas = fastseg.Canvas(image, marks, alike=True, **options)
    for labels in (fastseg.classify(image, marks, **options), canvas.labels):
        assert_array_equal(labels[is_marked | ~mask], (marks * mask)[is_marked | ~mask])
    assert_allclose(canvas.scores().sum(axis=0), 1, atol=1e-4)


def check_cutout(rng):
    shape = rng.choice([1, 2, 5, 16, 17, 35], 2)
    image = relaid(rng, (rng.random((*shape, rng.integers(1, 6))) * 200).astype(rng.choice(["u1", "u2", "i4", "f8"])))
    trimap = rng.choice([0, 128, 255], shape)
    trimap.flat[[0, -1]] = 0, 255
    for mask in (relaid(rng, trimap), relaid(rng, trimap > 0)):
        alpha = fastseg.matte(image, mask, channel_axis=-1)
        assert alpha.min() >= 0 and alpha.max() <= 1
        assert not fastseg.cutout(image, mask, channel_axis=-1)[alpha == 0].any()


def check_prior(rng, segmenter, marks, boxes, mask):
    shape = (int(rng.integers(1, 7)),) * mask.ndim
    sketched = [int(marks.max()), 101, 7][: rng.integers(1, 4)]
    maps = {label: relaid(rng, rng.random(shape).astype(rng.choice(["f2", "f8", "?"]))) for label in set(sketched)}
    prior = maps if rng.random() < 0.5 else relaid(rng, rng.choice([0, *sketched][rng.integers(2) :], shape))
    boxes = {label: [box, np.add(box, np.repeat([-1, 0], mask.ndim))] for label, box in boxes.items()}
    marks = marks * rng.choice([False, True])
    labels, scores = (solve(marks, boxes=boxes, prior=prior) for solve in (segmenter.segment, segmenter.scores))
    assert_array_equal(labels[(marks > 0) | ~mask], (marks * mask)[(marks > 0) | ~mask])
    assert np.isin(labels, [0, *np.unique(marks), *boxes, *sketched]).all()
    assert_allclose(scores.sum(axis=0), 1, atol=1e-4)
    canvas = fastseg.Canvas(segmenter, marks, boxes=boxes, prior=prior)
    assert_array_equal(canvas.labels, labels)
    for edit in (canvas.paint, canvas.stroke, canvas.stroke):
        edit(rng.uniform(0, mask.shape, (2, mask.ndim)), rng.choice([0, *sketched]), rng.uniform(0, 3))
    canvas.box(101, [(*[0] * mask.ndim, *rng.integers(mask.shape) + 1)])
    canvas.lock(7)
    canvas.mark(marks)
    assert not canvas.labels[~mask].any() and len(canvas.scores()) >= len(np.unique(canvas.labels))


def main(first, stop):
    """Check a range of seeds, none of which may warn, or compile anything that `warmup` did not."""
    fastseg.warmup()
    warnings.simplefilter("error")
    for seed in range(first, stop):
        try:
            with event.install_recorder("numba:compile") as compiled:
                check(seed)
            assert not compiled.buffer, compiled.buffer[0][1].data
        except BaseException as error:
            error.add_note(f"seed {seed}")
            raise
    print(f"{stop - first} cases hold")


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
