"""Matting's steps, each against a dense or a brute-force twin."""

from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage
from scipy.optimize import lsq_linear

from fastseg.compiling.lanes import LANES
from fastseg.render.matting import colours, from_trimap, laplacian, strips

SHAPE = 7, 19


def planes_of(image):
    return np.stack([strips.plane_of(channel, np.float32) for channel in np.moveaxis(image, -1, 0)])


def every_strip(shape):
    return np.flatnonzero(strips.any_in_strip(strips.plane_of(np.ones(shape), bool)))


def packed(picture):
    return strips.by_strip(strips.plane_of(picture, np.float32))[every_strip(picture.shape)]


def residuals(image):
    """For each window, what is left of alpha after a ridge regression on colour, as rows of one matrix."""
    numbers, rows = np.arange(image[..., 0].size).reshape(image.shape[:2]), []
    for y, x in product(range(len(image) - 2), range(image.shape[1] - 2)):
        window = image[y : y + 3, x : x + 3].reshape(9, 3)
        epsilon = laplacian.EPSILON + 1e-5 * 9 * window.var(axis=0).sum()
        design = np.vstack([np.c_[window, np.ones(9)], np.sqrt(epsilon) * np.eye(3, 4)])
        wanted = np.eye(12, 9)
        own = np.zeros((12, numbers.size))
        own[:, numbers[y : y + 3, x : x + 3].ravel()] = wanted - design @ np.linalg.lstsq(design, wanted)[0]
        rows.append(own)
    return np.vstack(rows)


@pytest.mark.parametrize("steps", [pytest.param(1500, marks=pytest.mark.compiled), 11])
def test_the_solve_is_bounded_least_squares(rng, steps):
    image = rng.random((*SHAPE, 3)) * rng.choice([0.01, 1], (*SHAPE, 1))
    guess, pull = rng.random(SHAPE), rng.uniform(0.01, 0.2, SHAPE)
    low, high = guess * rng.random(SHAPE), np.minimum(guess + rng.random(SHAPE), 1)
    alpha, is_centre = strips.blank_plane(SHAPE, np.float32), np.pad(np.ones((5, 17)), 1)
    given = laplacian.Guess(every_strip(SHAPE), *map(packed, (guess, pull, low, high)))
    laplacian.solve(planes_of(image), strips.plane_of(is_centre, np.float32), alpha, given, steps, give=1e9)

    system = np.vstack([residuals(image), np.diag(np.sqrt(pull.ravel()))])
    wanted = np.r_[np.zeros(len(system) - guess.size), (np.sqrt(pull) * guess).ravel()]
    if steps > 1000:
        expected = lsq_linear(system, wanted, (low.ravel(), high.ravel()), method="bvls").x
    else:
        expected = ahead = guess.ravel()
        for step in range(steps):
            moved = (ahead - 1.25 / 9 * system.T @ (system @ ahead - wanted)).clip(low.ravel(), high.ravel())
            expected, ahead = moved, moved + step / (step + 3) * (moved - expected)
    assert_allclose(strips.picture_in(alpha, SHAPE).ravel(), expected, atol=5e-3)


def test_distances_are_chamfers(rng):
    seeds = np.argwhere(rng.random(SHAPE) < 0.03)
    plane = strips.blank_plane(SHAPE, np.uint16) + np.uint16(strips.FAR)
    strips.picture_in(plane, SHAPE)[*seeds.T] = 0
    strips.spread_distances(plane, every_strip(SHAPE))
    offsets = np.sort(np.abs(np.indices(SHAPE).transpose(1, 2, 0)[:, :, None] - seeds), axis=-1)
    assert_array_equal(strips.picture_in(plane, SHAPE), (offsets @ (2, 5)).min(axis=-1))


def test_samples_start_with_the_nearest_and_go_on_to_the_least_alike(rng):
    points, rim = rng.uniform(0, 200, (2, 60)).astype(np.float32), rng.random((3, 60), np.float32)
    samples = np.zeros((1, 2, from_trimap.SAMPLES, 4), np.float32)
    from_trimap.pick_samples(points, rim, np.array([[False, True]]), samples)
    farther = np.hypot(*(points - [[8], [24]]))
    farther -= farther.min()
    weights = (farther < 80) / (1 + (farther / 24) ** 2)
    picks = [farther.argmin()]
    while len(picks) < from_trimap.SAMPLES:
        picks.append((weights * ((rim[:, :, None] - rim[:, None, picks]) ** 2).sum(axis=0).min(axis=1)).argmax())
    assert_allclose(samples[0, 1], np.c_[rim.T[picks], weights[picks] / weights[picks].sum()], rtol=1e-4)
    assert not samples[0, 0].any()


def test_accounts_are_averaged_by_their_likelihood(rng):
    image, places = rng.random((1, LANES, 3)), rng.random((1, LANES), np.float32)
    samples = rng.random((2, 1, from_trimap.SAMPLES, 4), np.float32)
    moments = np.empty((3, 1, LANES), np.float32)
    first = np.zeros(1, np.int64)
    from_trimap.weigh_accounts(
        planes_of(image).reshape(3, -1), every_strip((1, LANES)), samples, first, places, moments
    )

    def fit(miss):
        return (1 + (np.linalg.norm(miss) / from_trimap.NOISE) ** 2) ** -2

    for pixel, place, found in zip(image[0], places[0], moments[:, 0].T, strict=True):
        accounts = [(ground[3] * (1 - place) * fit(pixel - ground[:3]), 0, 0) for ground in samples[0, 0]]
        accounts += [(front[3] * place * fit(pixel - front[:3]), 1, 1) for front in samples[1, 0]]
        for ground, front in product(samples[0, 0], samples[1, 0]):
            line = front[:3] - ground[:3]
            alpha = np.linalg.lstsq(line[:, None], pixel - ground[:3])[0][0].clip(0, 1)
            odds = from_trimap.MIXED * ground[3] * front[3] * fit(line) ** 0.25
            likelihood = odds * fit(pixel - ground[:3] - alpha * line) / (1 + from_trimap.PLACE * (alpha - place) ** 2)
            accounts.append((likelihood, alpha, alpha**2 + fit(line) ** 0.5 / 12))
        likelihoods, *powers = np.transpose(accounts)
        assert_allclose(found, [likelihoods.sum(), *np.average(powers, axis=1, weights=likelihoods)], rtol=5e-3)


def test_colours_are_the_least_change_from_a_pyramid_of_means(rng):
    photo = rng.random((8, 16, 3), np.float32)
    alpha = rng.choice(np.float32([0, 0.2, 0.7, 1]), (8, 16))
    cutout = np.zeros((8, 16, 4), np.float32)
    colours.fill_cutout(photo, alpha, cutout)

    def enlarged(cells, ratio, shape):
        return ndimage.zoom(cells, (ratio, ratio, 1), order=1, mode="nearest", grid_mode=True)[: shape[0], : shape[1]]

    sides = []
    for share in (alpha, 1 - alpha):
        weighted = np.dstack([photo, np.ones_like(alpha)]) * (share**colours.PURITY * (share > 0.5))[..., None]
        means = np.zeros((1, 1, 4))
        for side in (16, 8, 4):
            sums = np.add.reduceat(np.add.reduceat(weighted, range(0, 8, side)), range(0, 16, side), axis=1)
            sums = sums + colours.FROM_ABOVE * enlarged(means, 2, sums.shape)
            means = sums / sums[..., 3:]
        sides.append(enlarged(means, 4, alpha.shape)[..., :3])
    for y, x in np.ndindex(alpha.shape):
        mixing, guess = np.array([[alpha[y, x], 1 - alpha[y, x]]]), np.array([side[y, x] for side in sides])
        front = (guess + np.linalg.pinv(mixing) @ (photo[y, x] - mixing @ guess))[0].clip(min=0)
        assert_allclose(cutout[y, x], [*front * (alpha[y, x] > 0), alpha[y, x]], atol=1e-4)
