"""From the features of examples to a network. docs/classes.md says how the numbers here were chosen."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .descent import BATCH, descend
from .network import HIDDEN, Network

# How much each kind of input counts. Against the noise of `descend`, a weak one is used only if it has to be.
_SHARP = 2.0  # a tone less its blur
_TONE = 1.2
_COARSER = 0.65  # for each level, since a few strokes tell least about the widest surroundings
_SLOPE = 0.6  # against a curvature
_TEXTURE = 0.6  # a finer level's relief, against the level's own
_CONTRAST_POWER = 0.75  # of how well an input tells the classes apart by itself
_LEAST_CONTRAST = 0.2

_MARKS_SHARE = 0.05  # of their variance, which is added to the image's: a rare class may be all that varies
_LEAST_SPREAD = 1e-5  # of a channel's range, below which an input is only rounding
_STEPS = 200
_STEPS_FOR_CLASS = 25  # at least
_BALANCE = 0.5  # a class is drawn in proportion to this power of its examples
_COMMONNESS = 0.75  # of the log of a class's share of the image, which is added to its logit
_MOST_HANDICAP = 2.5  # that this gives a rare class
_NONE = -1


class Inputs(NamedTuple):
    """What the network is fitted on: features[plus] - features[minus], with _NONE for no feature."""

    plus: Array
    minus: Array
    weight: Array


def learn(marked: Array, classes: Array, anywhere: Array, inputs: Inputs) -> Network:
    """From the features of `marked` pixels, whose `classes` count from 0, and of pixels from `anywhere`."""
    marked, anywhere = _as_inputs(marked, inputs), _as_inputs(anywhere, inputs)
    counts = np.bincount(classes)
    centre, gain = _standardising(marked, classes, anywhere, inputs.weight)
    shares = counts**_BALANCE / (counts**_BALANCE).sum()
    steps = max(_STEPS, _STEPS_FOR_CLASS * len(counts))
    network = descend((marked - centre) * gain, classes, _drawn((shares / counts)[classes], steps * BATCH))
    handicaps = _handicaps(network, (anywhere - centre) * gain, shares)
    return _on_features(network._replace(output_bias=network.output_bias - handicaps), inputs, centre, gain)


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
            origin, kind = divmod(plane, reliefs)
            weight = _COARSER**level * (1 if origin == level else _TEXTURE) * (1 if kind else _SLOPE)
            rows.append((start + tones + plane, _NONE, weight))
    return Inputs(*map(np.array, zip(*rows, strict=True)))


def _as_inputs(features: Array, inputs: Inputs) -> Array:
    values = features.take(inputs.plus, axis=1)
    is_paired = inputs.minus != _NONE
    values[:, is_paired] -= features[:, inputs.minus[is_paired]]
    return values


def _standardising(marked: Array, classes: Array, anywhere: Array, weight: Array) -> tuple[Array, Array]:
    """The centre and the gain of each input. Its spread is the image's, which the strokes seldom show."""
    by_class = [marked[classes == own] for own in range(classes.max() + 1)]
    means = np.array([own.mean(axis=0) for own in by_class])
    between = means.var(axis=0)
    total = between + np.mean([own.var(axis=0) for own in by_class], axis=0) + _LEAST_SPREAD**2
    contrast = between / total
    contrast = _LEAST_CONTRAST + contrast / (contrast.mean() or 1)
    spread = np.sqrt(anywhere.var(axis=0) + _MARKS_SHARE * total)
    return means.mean(axis=0), (weight * contrast**_CONTRAST_POWER / spread).astype(np.float32)


def _drawn(chances: Array, count: int) -> Array:
    """So many examples in a shuffled order, each as often as its chance says."""
    times = np.diff(np.rint(chances.cumsum() * count).astype(int), prepend=0)
    return np.arange(len(chances)).repeat(times)[_shuffle(count)]


@cache
def _shuffle(count: int) -> Array:
    return np.random.RandomState(0).permutation(count)


def _handicaps(network: Network, anywhere: Array, shares: Array) -> Array:
    """People mark a rare class about as much as a common one, and the network takes the marks for the odds."""
    units = np.maximum(np.einsum("ij,kj->ki", network.hidden, anywhere) + network.hidden_bias, 0)
    logits = np.einsum("ij,kj->ik", network.output, units) + network.output_bias[:, None]
    odds = np.exp(logits - logits.max(axis=0))
    commonness = (odds / odds.sum(axis=0)).mean(axis=1) / shares
    relative = np.maximum(commonness / commonness.max(), np.exp(-_MOST_HANDICAP / _COMMONNESS))
    return (-_COMMONNESS * np.log(relative)).astype(np.float32)


def _on_features(network: Network, inputs: Inputs, centre: Array, gain: Array) -> Network:
    """The same network, on the pyramid's own features."""
    weights = network.hidden.T * gain[:, None]
    hidden = np.zeros((inputs.plus.max() + 2, HIDDEN), np.float32)  # the last row takes _NONE
    np.add.at(hidden, inputs.plus, weights)
    np.subtract.at(hidden, inputs.minus, weights)
    bias = network.hidden_bias - (weights * centre[:, None]).sum(axis=0)
    return network._replace(hidden=hidden[:-1].T.copy(), hidden_bias=bias)
