"""What the network is fitted on: differences of features, centred and weighted. That folds back into its weights."""

from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..compiling.jit import f32, helper, kernel, u64, zeros
from .descent import TrainingSet, padded_inputs
from .network import HIDDEN, Network

# How much each kind of input counts. Against the noise of the fit, a weak one is used only if it has to be.
_SHARP = 2.0  # a tone less its blur
_TONE = 1.2
_COARSER = 0.65  # for each level, since a few strokes tell least about the widest surroundings
_TEXTURE = 0.8  # a finer level's relief, against the level's own
_CONTRAST_POWER = 0.75  # of how well an input tells the classes apart by itself
_LEAST_CONTRAST = 0.2

_MARKS_SHARE = 0.05  # of their variance, which is added to the image's: a rare class may be all that varies
_LEAST_SPREAD = 1e-5  # of a channel's range, below which an input is only rounding
_NONE = -1


class Inputs(NamedTuple):
    """What the network is fitted on: features[plus] - features[minus], with _NONE for no feature."""

    plus: Array
    minus: Array
    weight: Array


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


def standardised(features: Array, classes: Array, inputs: Inputs, learnt: int) -> tuple[TrainingSet, Array, Array]:
    """Examples of which so many classes are to be `learnt`, and the centre and gain that each input was given.

    The last class is of pixels from anywhere.
    """
    values = np.zeros((len(features), padded_inputs(len(inputs.plus))), np.float32)
    centre, gain = np.zeros((2, len(inputs.plus)), np.float32)
    standardise(features, classes, inputs, learnt, values, centre, gain)
    return TrainingSet(values, len(centre), classes), centre, gain


def on_features(network: Network, inputs: Inputs, centre: Array, gain: Array) -> Network:
    """The same network, on the pyramid's own features."""
    hidden, bias = np.zeros((HIDDEN, inputs.plus.max() + 1), np.float32), network.hidden_bias.copy()
    fold(network.hidden, inputs, centre, gain, hidden, bias)
    return network._replace(hidden=hidden, hidden_bias=bias)


@helper
def _gather(
    features: Array, classes: Array, inputs: Inputs, values: Array, counts: Array, sums: Array, squares: Array
) -> None:
    """Fill the `values`, and add them to their class's totals."""
    plus, minus, _ = inputs
    for example in range(len(features)):
        given, own = features[example], values[example]
        for i in range(len(plus)):
            own[i] = given[u64(plus[i])] - (given[u64(minus[i])] if minus[i] != _NONE else f32(0))
        counts[classes[example]] += 1
        total, square = sums[classes[example]], squares[classes[example]]
        for i in range(len(own)):
            total[i] += own[i]
            square[i] += np.float64(own[i]) ** 2


@helper
def _variance(total: float, square: float, count: float) -> float:
    return max(square / count - (total / count) ** 2, 0.0)


@kernel
def standardise(
    features: Array, classes: Array, inputs: Inputs, learnt: int, values: Array, centre: Array, gain: Array
) -> None:
    """An input's spread is the image's, which the strokes seldom show."""
    count, last = len(centre), 0
    for own in classes:
        last = max(last, own)
    counts = zeros(last + 1, np.float64)
    sums, squares = zeros((last + 1, values.shape[1]), np.float64), zeros((last + 1, values.shape[1]), np.float64)
    _gather(features, classes, inputs, values, counts, sums, squares)

    contrasts, usual_contrast = zeros(count, np.float64), 0.0
    for i in range(count):
        total = square = within = 0.0
        for own in range(learnt):
            total += sums[own, i] / counts[own]
            square += (sums[own, i] / counts[own]) ** 2
            within += _variance(sums[own, i], squares[own, i], counts[own]) / learnt
        between = _variance(total, square, learnt)
        of_marks = between + within + _LEAST_SPREAD**2
        of_image = _variance(sums[last, i], squares[last, i], counts[last])
        centre[i], gain[i] = total / learnt, inputs.weight[i] / np.sqrt(of_image + _MARKS_SHARE * of_marks)
        contrasts[i] = between / of_marks
        usual_contrast += contrasts[i] / count
    for i in range(count):
        gain[i] *= (_LEAST_CONTRAST + (contrasts[i] / usual_contrast if usual_contrast else 0.0)) ** _CONTRAST_POWER
    for example in range(len(values)):
        row = values[example]
        for i in range(count):
            row[i] = (row[i] - centre[i]) * gain[i]


@kernel
def fold(weights: Array, inputs: Inputs, centre: Array, gain: Array, hidden: Array, bias: Array) -> None:
    """Add the `weights` of the inputs to those of the features, and to the `bias`."""
    for unit in range(HIDDEN):
        for i in range(len(centre)):
            weight = weights[unit, i] * gain[i]
            hidden[unit, inputs.plus[i]] += weight
            if inputs.minus[i] != _NONE:
                hidden[unit, inputs.minus[i]] -= weight
            bias[unit] -= weight * centre[i]
