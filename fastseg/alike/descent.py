"""Fit the network to examples by Adam, on small batches, from a fixed start."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import builder, helper, kernel, u64, zeros
from ..compiling.lanes import LANES, chosen, every, first_aligned, load_at, new_rows, prefetch, root, store_at
from .network import HIDDEN, Network
from .products import NO_FLOOR, ROWS, add_product, in_fours
from .softmax import largest_and_total, softmax

BATCH = 64

_RATE = 0.05  # at first. It falls to 0
_SHRINK = 0.003  # of each weight, which is added to its gradient
_DECAY = 0.9  # of the mean gradient, at each step
_SQUARE_DECAY = 0.99
_LEAST_GRADIENT = 1e-6
_RANDOM_COUNT = 2**16
_RANDOM_STEP = 40_503  # through the random numbers, from one example to the next


class TrainingSet(NamedTuple):
    values: Array  # (examples, `padded_inputs`)
    inputs: int
    classes: Array


@cache
def _random_numbers(spread: float) -> Array:
    return np.random.RandomState(0).normal(0, spread, 2 * _RANDOM_COUNT).astype(np.float32)


def padded_inputs(inputs: int) -> int:
    """Whole lanes, with room for the bias."""
    return (inputs // LANES + 1) * LANES


def descend(examples: TrainingSet, count: int, order: Array, noise: float) -> Network:
    """Learn `count` classes from `examples` plus `noise`, with a step for each BATCH of them in `order`."""
    values, inputs, classes = examples
    # All weights are rows of one array: for each input and the hidden bias, for each class, and for its bias.
    first_output = in_fours(inputs + 1)
    first_bias = first_output + in_fours(count)
    weights = new_rows(first_bias + count // HIDDEN + 1)
    weights[:] = 0
    random = _random_numbers(1.0)
    hidden, output = weights[:inputs], weights[first_output : first_output + count]
    hidden[:] = random[: hidden.size].reshape(-1, HIDDEN) / np.sqrt(inputs)
    output[:] = random[-output.size :].reshape(-1, HIDDEN) / np.sqrt(HIDDEN)
    adam(values, classes, order, _random_numbers(noise), (inputs, first_output, first_bias, count), weights)
    bias = weights[first_bias:].reshape(-1)[:count]
    return Network(hidden.T, weights[inputs], output[1:] - output[0], bias[1:] - bias[0])


@helper
def _clear(flat: Array) -> None:
    for at in range(0, len(flat), LANES):
        store_at(flat, at, every(0))


@helper
def _draw_batch(features: Array, examples: Array, noise: Array, seed: int, inputs: int, batch: Array) -> None:
    """Fill the flat `batch` with noisy examples, each followed by a 1 for the bias."""
    width = len(batch) // BATCH
    for place in range(BATCH):
        coming = examples[u64(min(place + BATCH, len(examples) - 1))] * width
        own, jitter = examples[place] * width, (seed + place) * _RANDOM_STEP & (_RANDOM_COUNT - 1)
        for at in range(0, width, LANES):
            prefetch(features, coming + at)
            store_at(batch, place * width + at, load_at(features, own + at) + load_at(noise, jitter + at))
    for spare in range(inputs, inputs + ROWS - inputs % ROWS):
        for place in range(BATCH):
            batch[u64(place * width + spare)] = spare == inputs


@helper
def _find_logits(units: Array, output: Array, bias: Array, across: Array, logits: Array) -> None:
    """Fill the flat `logits` with a row of the batch for each class. `across` is room to transpose the units in."""
    for place in range(BATCH):
        for unit in range(HIDDEN):
            across[u64(unit * BATCH + place)] = units[u64(place * HIDDEN + unit)]
    for label in range(len(output)):
        for at in range(0, BATCH, LANES):
            store_at(logits, label * BATCH + at, every(bias[label]))
    add_product(output, across, 0, BATCH, logits, BATCH, NO_FLOOR)


@helper
def _to_shares(logits: Array, count: int) -> None:
    """Here the first class has a row like any other, so that none is favoured."""
    for label in range(1, count):
        for at in range(0, BATCH, LANES):
            store_at(logits, label * BATCH + at, load_at(logits, label * BATCH + at) - load_at(logits, at))
    softmax(logits, BATCH, count - 1, BATCH, logits)
    for at in range(0, BATCH, LANES):
        store_at(logits, at, every(1) - largest_and_total(logits, BATCH + at, count - 1, BATCH)[1])


@helper
def _step(step: int, steps: int, slopes: Array, mean: Array, mean_square: Array, weights: Array) -> None:
    """Adam's, from the batch's summed `slopes`."""
    unbiased = np.sqrt(1 - _SQUARE_DECAY ** (step + 1.0)) / (1 - _DECAY ** (step + 1.0))
    stride = every(_RATE * (1 - step / steps) * unbiased)
    for at in range(0, len(weights), LANES):
        weight, first, second = load_at(weights, at), load_at(mean, at), load_at(mean_square, at)
        slope = load_at(slopes, at) * every(1 / BATCH) + every(_SHRINK) * weight
        first = first + every(1 - _DECAY) * (slope - first)
        second = second + every(1 - _SQUARE_DECAY) * (slope * slope + every(_LEAST_GRADIENT**2) - second)
        store_at(mean, at, first)
        store_at(mean_square, at, second)
        store_at(weights, at, weight - stride * first / root(second))


@builder
def _aligned(count: int) -> Array:
    room = zeros(count + LANES, np.float32)
    return room[first_aligned(room) :][:count]


@kernel
def adam(
    features: Array, classes: Array, order: Array, noise: Array, layout: tuple[int, int, int, int], weights: Array
) -> None:
    inputs, first_output, first_bias, count = layout
    flat, steps = weights.reshape(-1), len(order) // BATCH
    output, bias = weights[first_output:first_bias], flat[first_bias * HIDDEN :]
    batch, errors = _aligned(BATCH * features.shape[1]), _aligned(len(output) * BATCH)
    batch_rows, error_rows = batch.reshape(BATCH, -1)[:, :first_output], errors.reshape(-1, BATCH)
    units, across, back = _aligned(BATCH * HIDDEN), _aligned(BATCH * HIDDEN), _aligned(BATCH * HIDDEN)
    slopes, mean, mean_square = _aligned(len(flat)), _aligned(len(flat)), _aligned(len(flat))
    for step in range(steps):
        examples = order[step * BATCH :]
        _draw_batch(features.reshape(-1), examples, noise, step * BATCH, inputs, batch)
        _clear(units)
        add_product(batch_rows, flat, 0, HIDDEN, units, HIDDEN, 0.0)
        _find_logits(units, output, bias, across, errors)

        # The slope of the cross-entropy by the logits is the softmax less the truth.
        _to_shares(errors, count)
        _clear(errors[count * BATCH :])
        for place in range(BATCH):
            error_rows[classes[examples[place]], place] -= 1

        _clear(slopes)
        for label in range(count):
            for place in range(BATCH):
                slopes[first_bias * HIDDEN + label] += error_rows[label, place]
        add_product(error_rows, units, 0, HIDDEN, slopes[first_output * HIDDEN :], HIDDEN, NO_FLOOR)
        _clear(back)
        add_product(error_rows.T, flat, first_output * HIDDEN, HIDDEN, back, HIDDEN, NO_FLOOR)
        for at in range(0, len(back), LANES):
            store_at(back, at, chosen(load_at(units, at), load_at(back, at), every(0)))
        add_product(batch_rows.T, back, 0, HIDDEN, slopes, HIDDEN, NO_FLOOR)
        _step(step, steps, slopes, mean, mean_square, flat)
