"""The classifier's kernels, each against NumPy and SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, special

from fastseg.alike import decision, descent, learning, network, pyramid, tones
from fastseg.alike.blur import blur
from fastseg.alike.planes import new_planes
from fastseg.alike.relief import add_relief
from fastseg.alike.scratch import scratch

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
    assert_allclose(pyramid.features_at(levels, scales, points).T, features, atol=1e-5)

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
    expected = logits + 8 * np.minimum(5 * (1 - shares.max(axis=0)), 1) * votes
    voted = decision.with_votes(planes_of(logits), [planes_of(logits) for _ in range(decision.SPARES)], axes)
    assert_allclose(values_of(voted), expected, atol=0.15)  # the exponential is an estimate

    labels, codes = np.zeros(np.add(shape, 1), np.uint16), np.array([9, 300, 4], np.uint16)
    decision.write_winners(voted.rows, (0, 0, 0), codes, labels, (1, 1, 1), shape)
    assert_array_equal(labels, np.pad(codes[values_of(voted).argmax(axis=0)], (1, 0)))


def test_inputs_and_their_totals(rng):
    features, classes = rng.random((30, 4), np.float32), rng.integers(3, size=30)
    values, sums, squares = np.zeros((30, 2), np.float32), np.zeros((3, 2)), np.zeros((3, 2))
    learning.gather_inputs(features, classes, np.array([3, 1]), np.array([-1, 0]), values, sums, squares)
    assert_array_equal(values, np.column_stack((features[:, 3], features[:, 1] - features[:, 0])))
    assert_allclose([sums, squares], [np.eye(3)[classes].T @ values**power for power in (1, 2)], rtol=1e-6)


@pytest.mark.parametrize("inputs", [5, 16])
def test_adam(rng, inputs):
    count, steps = 3, 3
    values = np.zeros((40, descent.padded_inputs(inputs)), np.float32)
    values[:, :inputs] = rng.normal(size=(40, inputs))
    classes, order = rng.integers(count, size=40), rng.integers(40, size=(steps, descent.BATCH))
    weights = [own.astype(float) for own in descent.descend(values, inputs, classes, count, order[0, :0], 0.0)]
    means, squares = [0] * 4, [0] * 4
    for step, batch in enumerate(order, 1):
        given = values[batch, :inputs]
        units = np.maximum(given @ weights[0].T + weights[1], 0)
        logits = units @ weights[2].T + weights[3]
        odds = (1 + (logits - logits.max(axis=1, keepdims=True)) / 256) ** 256
        errors = (odds / odds.sum(axis=1, keepdims=True) - np.eye(count)[classes[batch]]) / len(batch)
        back = errors @ weights[2] * (units > 0)
        for index, slope in enumerate((back.T @ given, back.sum(axis=0), errors.T @ units, errors.sum(axis=0))):
            slope += 0.003 * weights[index]
            means[index] = 0.9 * means[index] + 0.1 * slope
            squares[index] = 0.99 * squares[index] + 0.01 * (slope**2 + 1e-12)
            move = means[index] / (1 - 0.9**step) / np.sqrt(squares[index] / (1 - 0.99**step))
            weights[index] -= 0.05 * (1 - (step - 1) / steps) * move
    for found, expected in zip(
        descent.descend(values, inputs, classes, count, order.ravel(), 0.0), weights, strict=True
    ):
        assert_allclose(found, expected, atol=2e-3)


def test_scratch_is_handed_out_again_only_when_no_view_is_left():
    view = scratch(64).reshape(4, 16)[1:]
    assert not np.shares_memory(scratch(64), view)
    address = view.base.ctypes.data
    del view
    assert scratch(64).ctypes.data == address
