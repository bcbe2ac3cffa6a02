"""From the features of examples to a network. docs/training.md says how the numbers here were chosen."""

from functools import lru_cache

import numpy as np

from ..arrays import Array
from ..compiling.jit import empty, f32, i64, kernel, u64, zeros
from ..compiling.lanes import every, larger, load, store
from .descent import BATCH, TrainingSet, descend
from .inputs import Inputs, on_features, standardised
from .network import HIDDEN, Network

_NOISE = 0.25  # that is added to the inputs, so that a few marks stand for all that is nearly like them
_STEPS = 200
_STEPS_FOR_CLASS = 25  # at least
_PASSES = 8  # over the examples, of which several images give more
_MOST_STEPS = 4000
_BALANCE = 0.5  # a class is drawn in proportion to this power of its marked area
_MOST_UNEVEN = 100  # times the smallest, past which an area counts no more
_COMMONNESS = 0.75  # of the log of a class's share of the image, which is added to its logit
_MOST_HANDICAP = 2.5  # that this gives a rare class

# Where no marks are on the ground, a first fit that sees only gross differences picks the pixels to stand for it.
_ROUGH_NOISE = 2.0
_CLEAR_LEAD = 0.6
_LEAST_REST = 0.2  # of the image


def learn(features: Array, classes: Array, areas: Array, inputs: Inputs, has_rest: bool) -> Network:
    """From the features of marked pixels, whose `classes` count from 0, and of a last class of pixels from anywhere.

    `areas` count each class's marks. If it `has_rest`, that last class is learnt too, from its pixels unlike those.
    """
    examples, centre, gain = standardised(features, classes, inputs, len(areas) + has_rest)
    is_used = classes < len(areas)
    anywhere = examples.values.compress(~is_used, axis=0)
    if has_rest:
        rough = _fitted(examples, np.ones(len(classes), bool), np.ones(len(areas) + 1), _ROUGH_NOISE)
        is_used[~is_used] = _is_unlike(logits_at(rough, anywhere))
        areas = np.append(areas, areas.max())
    weights = np.minimum(areas, _MOST_UNEVEN * areas.min()) ** _BALANCE
    network = _fitted(examples, is_used, weights, _NOISE)
    handicaps = _handicaps(logits_at(network, anywhere), weights)
    network = network._replace(output_bias=network.output_bias - handicaps[1:] + handicaps[0])
    return on_features(network, inputs, centre, gain)


def _is_unlike(logits: Array) -> Array:
    """Whether each pixel from anywhere is clearly of the last class, the rest, and not like any marks."""
    lead = logits[-1] - logits[:-1].max(axis=0)
    return lead >= min(_CLEAR_LEAD, np.quantile(lead, 1 - _LEAST_REST))


def _fitted(examples: TrainingSet, is_used: Array, weights: Array, noise: float) -> Network:
    """A network for some of the examples, whose classes fill its batches in proportion to their `weights`."""
    for_passes = min(_PASSES * int(np.count_nonzero(is_used)) // BATCH, _MOST_STEPS)
    steps = max(_STEPS, _STEPS_FOR_CLASS * len(weights), for_passes)
    order = np.empty(steps * BATCH, np.int64)
    draw(examples.classes, is_used, weights / weights.sum(), _shuffle(len(order)), order)
    return descend(examples, len(weights), order, noise)


@lru_cache(maxsize=8)
def _shuffle(count: int) -> Array:
    return np.random.RandomState(0).permutation(count)


@kernel
def draw(classes: Array, is_used: Array, shares: Array, shuffle: Array, order: Array) -> None:
    """Fill `order` with examples, so that each class has its share, and its examples come equally often."""
    counts = zeros(len(shares), np.int64)
    for example in range(len(classes)):
        if is_used[example]:
            counts[classes[example]] += 1
    due, drawn = 0.5, 0
    for example in range(len(classes)):
        if is_used[example]:
            due += shares[classes[example]] / counts[classes[example]] * len(order)
            while drawn < min(i64(due), len(order)):
                order[u64(shuffle[drawn])] = example
                drawn += 1


def logits_at(network: Network, values: Array) -> Array:
    """For padded `values`, as (classes, examples), with the first class."""
    logits = np.zeros((len(network.output) + 1, len(values)), np.float32)
    forward(values, network.hidden.T, network.hidden_bias, network.output, network.output_bias, logits[1:])
    return logits


@kernel
def forward(values: Array, hidden: Array, hidden_bias: Array, output: Array, bias: Array, logits: Array) -> None:
    units = empty(HIDDEN, np.float32)
    for example in range(len(values)):
        total = load(hidden_bias)
        for i in range(len(hidden)):
            total = total + every(values[example, i]) * load(hidden[i])
        store(units, larger(total, every(0)))
        for label in range(len(output)):
            logit = f32(bias[label])
            for unit in range(HIDDEN):
                logit += output[label, unit] * units[unit]
            logits[label, example] = logit


def _handicaps(logits: Array, weights: Array) -> Array:
    """From the logits of pixels from anywhere. People mark a rare class about as much as a common one."""
    odds = np.exp(logits - logits.max(axis=0))
    commonness = (odds / odds.sum(axis=0)).mean(axis=1) / weights
    relative = np.maximum(commonness / commonness.max(), np.exp(-_MOST_HANDICAP / _COMMONNESS))
    return (-_COMMONNESS * np.log(relative)).astype(np.float32)
