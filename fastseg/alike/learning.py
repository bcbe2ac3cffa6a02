"""From the features of examples to a network. docs/classes.md says how the numbers here were chosen."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, kernel, u64
from ..compiling.lanes import every, larger, load, store
from .descent import BATCH, descend, padded_inputs
from .network import HIDDEN, Network

# How much each kind of input counts. Against the noise of `descend`, a weak one is used only if it has to be.
_SHARP = 2.0  # a tone less its blur
_TONE = 1.2
_COARSER = 0.65  # for each level, since a few strokes tell least about the widest surroundings
_TEXTURE = 0.8  # a finer level's relief, against the level's own
_CONTRAST_POWER = 0.75  # of how well an input tells the classes apart by itself
_LEAST_CONTRAST = 0.2

_MARKS_SHARE = 0.05  # of their variance, which is added to the image's: a rare class may be all that varies
_LEAST_SPREAD = 1e-5  # of a channel's range, below which an input is only rounding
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

_NONE = -1


class Inputs(NamedTuple):
    """What the network is fitted on: features[plus] - features[minus], with _NONE for no feature."""

    plus: Array
    minus: Array
    weight: Array


def learn(features: Array, classes: Array, areas: Array, inputs: Inputs, has_rest: bool) -> Network:
    """From the features of marked pixels, whose `classes` count from 0, and of a last class of pixels from anywhere.

    `areas` count each class's marks. If it `has_rest`, that last class is learnt too, from its pixels unlike those.
    """
    counts = np.bincount(classes)
    values = np.zeros((len(features), padded_inputs(len(inputs.plus))), np.float32)
    sums, squares = np.zeros((2, len(counts), values.shape[1]))
    gather_inputs(features, classes, inputs.plus, inputs.minus, values, sums, squares)
    learnt = len(counts) - (not has_rest)
    means = sums / counts[:, None]
    centre, gain = _standardising(means, squares / counts[:, None] - means**2, learnt, inputs.weight)
    values -= centre
    values *= gain

    count, is_anywhere = len(inputs.plus), classes == len(counts) - 1
    anywhere = values.compress(is_anywhere, axis=0)
    is_used = ~is_anywhere
    if has_rest:
        rough, _ = _fitted(values, count, classes, np.ones(len(classes), bool), np.ones(len(counts)), _ROUGH_NOISE)
        is_used[is_anywhere] = _is_unlike(_logits(rough, anywhere))
        areas = np.append(areas, areas.max())
    weights = areas.clip(max=_MOST_UNEVEN * areas.min()) ** _BALANCE
    network, shares = _fitted(values, count, classes, is_used, weights, _NOISE)
    handicaps = _handicaps(_logits(network, anywhere), shares)
    return _on_features(network._replace(output_bias=network.output_bias - handicaps), inputs, centre, gain)


def _is_unlike(logits: Array) -> Array:
    """Whether each pixel from anywhere is clearly of the last class, the rest, and not like any marks."""
    lead = logits[-1] - logits[:-1].max(axis=0)
    return lead >= min(_CLEAR_LEAD, np.quantile(lead, 1 - _LEAST_REST))


def _fitted(
    values: Array, inputs: int, classes: Array, is_used: Array, weights: Array, noise: float
) -> tuple[Network, Array]:
    """A network for some of the examples, and each class's share of its batches."""
    counts = np.bincount(classes[is_used])
    shares = weights / weights.sum()
    chances = np.zeros(len(classes))
    chances[is_used] = (shares / counts)[classes[is_used]]
    steps = max(_STEPS, _STEPS_FOR_CLASS * len(counts), min(int(_PASSES * counts.sum()) // BATCH, _MOST_STEPS))
    return descend(values, inputs, classes, len(counts), _drawn(chances, steps * BATCH), noise), shares


@cache
def inputs_for(tones: int, reliefs: int, levels: int) -> Inputs:
    """Tones enter as differences between levels, which uneven light does not move. Features are as in `pyramid`."""
    starts = np.cumsum([tones, *(tones + (level + 1) * reliefs for level in range(levels - 1))])
    rows: list[tuple[int, int, float]] = []
    for tone in range(tones):
        blurred = [*(starts + tone), _NONE]
        rows += [(tone, blurred[0], _SHARP), (blurred[0], _NONE, _TONE)]
        rows += [(blurred[level], blurred[level + 1], _COARSER**level) for level in range(levels)]
    for level, start in enumerate(starts):
        for plane in range((level + 1) * reliefs):
            weight = _COARSER**level * (1 if plane // reliefs == level else _TEXTURE)
            rows.append((start + tones + plane, _NONE, weight))
    return Inputs(*map(np.array, zip(*rows, strict=True)))


@kernel
def gather_inputs(
    features: Array, classes: Array, plus: Array, minus: Array, values: Array, sums: Array, squares: Array
) -> None:
    """Fill the `values` of the inputs, and add them and their squares to their class's row of the totals."""
    for example in range(len(features)):
        given, own = features[example], values[example]
        for i in range(len(plus)):
            own[i] = given[u64(plus[i])] - (given[u64(minus[i])] if minus[i] != _NONE else f32(0))
        total, square = sums[classes[example]], squares[classes[example]]
        for i in range(len(own)):
            total[i] += own[i]
            square[i] += np.float64(own[i]) ** 2


def _standardising(means: Array, variances: Array, learnt: int, weights: Array) -> tuple[Array, Array]:
    """The centre and the gain of each input. Its spread is the image's, which the strokes seldom show."""
    variances = variances.clip(min=0)
    between = means[:learnt].var(axis=0)
    total = between + variances[:learnt].mean(axis=0) + _LEAST_SPREAD**2
    contrast = between / total
    contrast = _LEAST_CONTRAST + contrast * len(weights) / (contrast.sum() or 1)
    gain = contrast**_CONTRAST_POWER / np.sqrt(variances[-1] + _MARKS_SHARE * total)
    gain[: len(weights)] *= weights
    return means[:learnt].mean(axis=0).astype(np.float32), gain.astype(np.float32)


def _drawn(chances: Array, count: int) -> Array:
    """So many examples in a shuffled order, each as often as its chance says."""
    times = np.diff(np.rint(chances.cumsum() * count).astype(int), prepend=0)
    return np.arange(len(chances)).repeat(times)[_shuffle(count)]


@cache
def _shuffle(count: int) -> Array:
    return np.random.RandomState(0).permutation(count)


def _logits(network: Network, values: Array) -> Array:
    """As (classes, examples)."""
    units = np.tile(network.hidden_bias, (len(values), 1))
    hidden_units(values, network.hidden.T.copy(), units)
    return np.einsum("ij,kj->ik", network.output, units) + network.output_bias[:, None]


@kernel
def hidden_units(values: Array, weights: Array, units: Array) -> None:
    """units = max(units + values @ weights, 0), for padded `values`."""
    for example in range(len(values)):
        total = load(units[example])
        for i in range(len(weights)):
            total = total + every(values[example, i]) * load(weights[i])
        store(units[example], larger(total, every(0)))


def _handicaps(logits: Array, shares: Array) -> Array:
    """From the logits of pixels from anywhere. People mark a rare class about as much as a common one."""
    odds = np.exp(logits - logits.max(axis=0))
    commonness = (odds / odds.sum(axis=0)).mean(axis=1) / shares
    relative = np.maximum(commonness / commonness.max(), np.exp(-_MOST_HANDICAP / _COMMONNESS))
    return (-_COMMONNESS * np.log(relative)).astype(np.float32)


def _on_features(network: Network, inputs: Inputs, centre: Array, gain: Array) -> Network:
    """The same network, on the pyramid's own features."""
    count = len(inputs.plus)
    weights = network.hidden.T * gain[:count, None]
    hidden = np.zeros((inputs.plus.max() + 2, HIDDEN), np.float32)  # the last row takes _NONE
    np.add.at(hidden, inputs.plus, weights)
    np.subtract.at(hidden, inputs.minus, weights)
    bias = network.hidden_bias - (weights * centre[:count, None]).sum(axis=0)
    return network._replace(hidden=hidden[:-1].T.copy(), hidden_bias=bias)
