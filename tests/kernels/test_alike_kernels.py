"""The classifier's kernels, each against NumPy and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, special

from fastseg.alike import decision, descent, examples, inputs, learning, network, pyramid, tones, walks
from fastseg.alike.blur import blur
from fastseg.alike.planes import new_planes
from fastseg.alike.relief import add_relief
from fastseg.alike.scratch import scratch
from fastseg.regions.runs import marked_runs

AXES = [(0, 1, 1), (1, 1, 1), (1, 0, 1), (1, 1, 0)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def planes_of(values):
    """From (plane, z, y, x), with junk in the padding."""
    (planes,) = new_planes((values.shape[1:], len(values)))
    planes.rows[:] = 77
    planes.rows[..., : planes.width] = np.moveaxis(values, 0, 2)
    return planes


def values_of(planes):
    return np.moveaxis(planes.rows[..., : planes.width], 2, 0)


def blurred(values, axes):
    for axis in np.flatnonzero(axes):
        values = ndimage.correlate1d(values, np.array([1, 4, 6, 4, 1]) / 16, axis + 1, mode="nearest")
    return values


@pytest.mark.parametrize("axes", AXES)
@pytest.mark.parametrize("is_halved", [False, True])
def test_blur(rng, shape, axes, is_halved):
    values = rng.random((3, *shape))
    expected = blurred(values[1:], axes)[(slice(None), *(slice(None, None, 1 + own * is_halved) for own in axes))]
    target = planes_of(np.zeros((3, *expected.shape[1:])))
    blur(planes_of(values), range(1, 3), target, 0, axes, is_halved)
    assert_allclose(values_of(target), [*expected, 0 * expected[0]], atol=1e-6)


@pytest.mark.parametrize(("axes", "rates"), [(2, (0.0, 1.0, 0.5)), (3, (0.4, 1.0, 0.8))])
def test_relief(rng, shape, axes, rates):
    values = rng.random(shape)

    def along(image, axis, taps, power):
        return ndimage.correlate1d(image, taps, axis, mode="nearest") * rates[axis] ** power

    slopes = [along(values, axis, [-0.5, 0, 0.5], 1) for axis in range(3)]
    hessian = [
        [along(values, a, [1, -2, 1], 2) if a == b else along(slopes[a], b, [-0.5, 0, 0.5], 1) for a in range(-axes, 0)]
        for b in range(-axes, 0)
    ]
    curvatures = np.moveaxis(np.linalg.eigvalsh(np.moveaxis(hessian, (0, 1), (-2, -1))), -1, 0)
    planes = planes_of(np.array([values] * (2 + axes)))
    add_relief(planes, 0, axes, rates)
    _, slope, highest, lowest, *between = values_of(planes)
    assert_allclose(slope, np.linalg.norm(slopes, axis=0), atol=1e-5)
    error = np.abs([lowest, *between, highest] - curvatures)
    assert (error <= 1e-4 + 0.03 * (axes == 3) * curvatures.std(axis=0)).all()


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_tones(rng, shape, channels):
    pixels, inside = rng.normal(5, 9, (*shape, channels)), rng.random(shape) < 0.8
    given = tones.Tones(np.arange(channels) + 0.0, np.arange(channels) + 4.0, rng.random((2, channels), np.float32))
    expected = ((pixels - given.low - 2) / 4).clip(-2.5, 2.5) @ given.mix.T * inside[..., None]
    planes = planes_of(np.zeros((2, *shape)))
    tones.fill_tones(pixels, inside, given, planes)
    assert_allclose(values_of(planes), np.moveaxis(expected, -1, 0), atol=1e-5)


@pytest.mark.parametrize(
    ("shape", "spacing"), [((1, 19, 67), (1, 1, 1)), ((5, 6, 9), (1, 1, 1)), ((6, 3, 34), (1, 1, 3))], ids=str
)
def test_the_network_on_a_pyramid_equals_that_on_enlarged_features(rng, shape, spacing):
    scales = pyramid.scales_for(2 + (shape[0] > 1), spacing, 1)
    values = [rng.normal(size=(scale.planes, *pyramid.shape_at(scale, shape))) for scale in scales]
    levels, points = list(map(planes_of, values)), np.indices(shape).reshape(3, -1).T.copy()
    features = [
        ndimage.map_coordinates(plane, (points / scale.strides).T, order=1, mode="nearest")
        for own, scale in zip(values, scales, strict=True)
        for plane in own
    ]
    read = np.zeros((len(points), len(features)), np.float32)
    pyramid.add_features(levels, scales, points, read)
    assert_allclose(read.T, features, atol=1e-5)

    sizes = (network.HIDDEN, len(features)), network.HIDDEN, (5, network.HIDDEN), 5
    own = network.Network(*(rng.standard_normal(size, np.float32) for size in sizes))
    logits = own.output @ np.maximum(own.hidden @ features + own.hidden_bias[:, None], 0) + own.output_bias[:, None]
    slices, rows = range(shape[0] // 2, shape[0]), range(1, shape[1])
    (found,) = network.logits_of(own, network.stages_of(own, levels, scales), slices, rows, 0)
    assert_allclose(values_of(found), logits.reshape(5, *shape)[:, slices.start :, 1:], atol=1e-3)


@pytest.mark.parametrize("axes", AXES[:2])
def test_votes_and_winners(rng, shape, axes):
    logits = rng.normal(0, 2, (3, *shape))
    votes = shares = special.softmax(logits, axis=0)
    for _ in range(1 if all(axes) else 2):
        votes = blurred(votes, axes)
    logits -= logits[0]
    expected = logits + 8 * np.minimum(5 * (1 - shares.max(axis=0)), 1) * votes
    own, *spares = (planes_of(logits[1:]) for _ in range(1 + decision.SPARES))
    voted = decision.with_votes(own, spares, axes)
    assert_allclose(values_of(voted), expected[1:] - expected[0], atol=0.2)  # the exponential is an estimate

    labels, codes = np.zeros(np.add(shape, 1), np.uint16), np.array([9, 300, 4], np.uint16)
    decision.write_winners(voted.rows, (0, 0, 0), codes, labels, (1, 1, 1), shape)
    assert_array_equal(labels, np.pad(codes[np.argmax([logits[0], *values_of(voted)], axis=0)], (1, 0)))


def test_inputs_are_standardised_and_that_folds_into_the_network(rng):
    features, classes = rng.random((90, 4), np.float32), rng.integers(3, size=90)
    kinds = inputs.Inputs(np.array([3, 1, 0]), np.array([-1, 0, 2]), np.array([1, 2, 0.5]))
    values = features[:, kinds.plus] - features[:, kinds.minus] * (kinds.minus >= 0)
    means, variances = np.swapaxes(
        [(values[classes == k].mean(0), values[classes == k].var(0)) for k in range(3)], 0, 1
    )
    of_marks = means[:2].var(axis=0) + variances[:2].mean(axis=0)
    contrast = means[:2].var(axis=0) / of_marks
    gain = kinds.weight * (0.2 + contrast / contrast.mean()) ** 0.75 / np.sqrt(variances[2] + 0.05 * of_marks)
    found, *scaling = inputs.standardised(features, classes, kinds, 2)
    assert_allclose(found.values[:, :3], (values - means[:2].mean(axis=0)) * gain, atol=1e-4)

    sizes = (3, network.HIDDEN), network.HIDDEN, (2, network.HIDDEN), 2
    hidden, *rest = (rng.standard_normal(size, np.float32) for size in sizes)
    own = network.Network(hidden.T, *rest)
    folded = inputs.on_features(own, kinds, *scaling)
    logits = np.maximum(features @ folded.hidden.T + folded.hidden_bias, 0) @ own.output.T + own.output_bias
    assert_allclose(learning.logits_at(own, found.values), [np.zeros(90), *logits.T], atol=1e-3)


def test_each_class_is_drawn_as_often_as_its_share_says(rng):
    classes, is_used, shares = rng.integers(3, size=50), rng.random(50) < 0.8, np.array([0.1, 0.6, 0.3])
    order = np.full(640, -1)
    learning.draw(classes, is_used, shares, rng.permutation(640), order)
    due = 640 * (shares / np.bincount(classes[is_used]))[classes] * is_used
    assert np.abs(np.bincount(order, minlength=50) - due).max() < 1


@pytest.mark.parametrize("most", [7, 1000])
def test_points_are_spread_evenly_over_runs(rng, shape, most):
    marks = (rng.random(shape) < 0.6).astype(np.uint8)
    marked, runs = np.argwhere(marks), marked_runs(marks)
    points, jitter = np.empty((min(most, len(marked)), 3), np.int64), rng.random(most)
    examples.pick_points(runs, len(marked), jitter, *shape[1:], points)
    places = (np.arange(len(points)) + jitter[: len(points)]) * len(marked) / len(points)
    assert_array_equal(points, marked[places.astype(int)])


def test_leeways(rng):
    classes = rng.integers(4, size=200)
    values = rng.normal(np.array([(0, 0), (1, 0), (5, 1), (9, 9)])[classes], 1)
    means = np.array([values[classes == own].mean(axis=0) for own in range(3)])
    spread = np.sqrt(np.mean([values[classes == own].var(axis=0).sum() for own in range(3)]))
    gaps = np.append(np.linalg.norm(means[:, None] - means, axis=2).max(axis=1), 0)
    expected = 0.3 * (gaps[classes] - spread).clip(min=0) * (np.arange(200) % 2)
    assert_allclose(walks.leeways_of(values, classes), expected, atol=1e-6)


def test_walks(rng):
    sharp = ndimage.gaussian_filter(rng.normal(size=(2, 9, 30, 40)), (0, 3, 3, 3))
    soft, bounds = sharp + rng.normal(0, 0.004, sharp.shape), np.array([(0, 9), (2, 30), (0, 37)])
    starts, headings = rng.integers(*bounds.T, (60, 3)), rng.normal(0, 0.6, (30, 3))
    ends, leeway = starts.copy(), 0.04
    walks.walk(planes_of(np.vstack((sharp, soft))).rows, 2, bounds, headings, 0, np.full(60, leeway, np.float32), ends)
    for start, heading, end in zip(starts, headings.repeat(2, axis=0), ends, strict=True):
        path = start + np.rint(np.arange(33)[:, None] * heading).astype(int)
        path = path[((path >= bounds[:, 0]) & (path < bounds[:, 1])).all(axis=1)]
        own, blur_ = (np.linalg.norm(each[:, *path.T].T - soft[:, *start], axis=1) <= leeway for each in (sharp, soft))
        steps = np.flatnonzero(own & own[0] & np.logical_and.accumulate(blur_) & (np.arange(len(path)) >= 3))
        assert_array_equal(end, path[steps.max(initial=0)])
    assert (ends != starts).any(axis=1).mean() > 0.3


@pytest.mark.parametrize("width", [5, 16])
def test_adam(rng, width):
    count, steps = 3, 3
    values = np.zeros((40, descent.padded_inputs(width)), np.float32)
    values[:, :width] = rng.normal(size=(40, width))
    classes, order = rng.integers(count, size=40), rng.integers(40, size=(steps, descent.BATCH))
    first_output = width + 4 - width % 4
    table = np.zeros((first_output + 5, network.HIDDEN), np.float32)
    found = [table[:width], table[width], table[first_output:][:count], table[-1, :count]]
    for own in found:
        own[:] = rng.normal(0, 0.3, own.shape)
    weights, means, squares = [own.astype(float) for own in found], [0] * 4, [0] * 4
    for step, batch in enumerate(order, 1):
        given = values[batch, :width]
        units = np.maximum(given @ weights[0] + weights[1], 0)
        logits = units @ weights[2].T + weights[3]
        odds = (1 + (logits - logits.max(axis=1, keepdims=True)) / 256) ** 256
        errors = (odds / odds.sum(axis=1, keepdims=True) - np.eye(count)[classes[batch]]) / len(batch)
        back = errors @ weights[2] * (units > 0)
        for index, slope in enumerate((given.T @ back, back.sum(axis=0), errors.T @ units, errors.sum(axis=0))):
            slope += 0.003 * weights[index]
            means[index] = 0.9 * means[index] + 0.1 * slope
            squares[index] = 0.99 * squares[index] + 0.01 * (slope**2 + 1e-12)
            move = means[index] / (1 - 0.9**step) / np.sqrt(squares[index] / (1 - 0.99**step))
            weights[index] -= 0.05 * (1 - (step - 1) / steps) * move
    layout = width, first_output, first_output + 4, count
    descent.adam(values, classes, order.ravel(), np.zeros(2**17, np.float32), layout, table)
    for own, expected in zip(found, weights, strict=True):
        assert_allclose(own, expected, atol=2e-3)


def test_scratch_is_handed_out_again_only_when_no_view_is_left():
    view = scratch(64).reshape(4, 16)[1:]
    assert not np.shares_memory(scratch(64), view)
    address = view.base.ctypes.data
    del view
    assert scratch(64).ctypes.data == address
